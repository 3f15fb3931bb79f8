reads: true
given: timedatectl set-timezone Europe/Lisbon
watch: [/etc/localtime, /etc/timezone]
cases:
  - { name: sets, args: { name: Asia/Tokyo } }
  - { name: finds it, args: { name: Europe/Lisbon, hwclock: UTC } }
  - { name: UTC, args: { name: UTC } }
  - { name: no such zone, args: { name: Europe/Atlantis }, says: is not available }
