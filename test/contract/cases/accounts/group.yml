reads: true
given: afresh
probe: diff /srv/accounts/group /etc/group
cases:
  - { name: creates, args: { name: web } }
  - { name: creates with a number, args: { name: web, gid: 1700 } }
  - { name: creates a system group, args: { name: web, system: true } }
  - { name: creates within a range, args: { name: web, gid_min: 3000, gid_max: 3010 } }
  - { name: finds it, args: { name: crew, gid: 1600 } }
  - { name: renumbers, args: { name: crew, gid: 1650 } }
  - { name: a number that is taken, args: { name: crew, gid: 1601 }, ignore: [result] }
  - { name: shares a number, args: { name: web, gid: 1601, non_unique: true } }
  - { name: removes, args: { name: crew, state: absent } }
  - { name: removes none, args: { name: web, state: absent } }
  - { name: a primary group stays, args: { name: ana, state: absent }, ignore: [result] }
  - { name: a primary group goes by force, args: { name: ana, state: absent, force: true } }
