reads: true
given: afresh
cases:
  - { name: a user, args: { database: passwd, key: ana } }
  - { name: a user by number, args: { database: passwd, key: "1500" } }
  - { name: all groups, args: { database: group } }
  - { name: another separator, args: { database: group, key: crew, split: ":x:" } }
  - { name: a missing key, args: { database: passwd, key: bo }, says: could not be found }
  - { name: a missing key is none, args: { database: passwd, key: bo, fail_key: false } }
  - { name: a service, args: { database: passwd, key: root, service: files }, reads: false }
  - { name: a key with many rows, args: { database: ahostsv4, key: localhost }, reads: false }
  - { name: no such database, args: { database: none } }
