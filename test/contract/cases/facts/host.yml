independent: true
packages: [tzdata]
setup: |
  mount -t sysfs -o ro sysfs /sys # of this host's own network
  ip link add br-0 address 02:00:00:00:00:01 type bridge
  ip link add left address 02:00:00:00:00:02 type veth peer name right address 02:00:00:00:00:03
  ip link set left master br-0
  ip address add 172.16.5.1/24 brd + dev right
  ip address add 172.16.5.2/24 dev right
  ip address add 172.17.0.1/16 dev right label right:1
  ip address add 172.18.0.1 peer 172.18.0.2 dev left
  ip address add 2001:db8::5/64 dev right nodad
  ip link set left up; ip link set right up
