reads: true
given: afresh
watch: [/home]
contents: false
probe: |
  for file in passwd group; do diff /srv/accounts/$file /etc/$file; done
  grep -E '^(ana|bo):' /etc/shadow | cut -d: -f1,2,4-
cases:
  - { name: creates, args: { name: bo } }
  - name: creates with everything
    args:
      name: bo
      uid: 1700
      group: crew
      groups: [ops, adm]
      comment: Bo Sø
      shell: /bin/bash
      home: /home/deep/down/bo
      password: $6$salt$Ly1P0HcA7kSNH8hNzOv0YHhmcKGQmiW7H2jAcYDm9hDkVvCqsLRUr0gq3CRUSYtuyH0XbGLWLlFhqxlPG3QmR1
      expires: 2000000000
      password_expire_min: 1
      password_expire_max: 90
      password_expire_warn: 5
    ignore: [stderr, stderr_lines]
  - { name: a system account, args: { name: bo, system: true, createhome: no, shell: /usr/sbin/nologin } }
  - { name: beside a group of its name, args: { name: crew } }
  - name: a skeleton, a umask and a range
    given: afresh; mkdir skel; touch skel/hello
    args: { name: bo, skeleton: "{{ dir }}/skel", umask: "077", uid_min: 3000, uid_max: 3010 }
  - { name: creates locked, args: { name: bo, password: $5$a$b, password_lock: true } }
  - { name: creates in no such group, args: { name: bo, groups: "crew,none" }, says: Group none does not exist }
  - { name: finds it, args: { name: ana, uid: 1500, group: ana, groups: "", shell: /bin/sh, home: /home/ana } }
  - { name: changes fields, args: { user: ana, uid: 1550, group: "1600", comment: Ana, shell: /bin/bash } }
  - { name: shares a number, args: { name: bo, uid: 1500, non_unique: true } }
  - { name: sets groups, given: afresh; usermod -G adm ana, args: { name: ana, groups: "crew, 1601" } }
  - { name: appends groups, given: afresh; usermod -G adm ana, args: { name: ana, groups: [crew], append: true } }
  - {
      name: appends nothing new,
      given: "afresh; usermod -G adm,crew ana",
      args: { name: ana, groups: crew, append: yes },
    }
  - { name: appends without groups, args: { name: ana, append: true } }
  - { name: clears groups, given: afresh; usermod -G adm ana, args: { name: ana, groups: [] } }
  - { name: its primary group among the others, args: { name: ana, groups: [ana] } }
  - { name: joins no such group, args: { name: ana, groups: none }, says: Group none does not exist }
  - { name: moves the home, given: afresh; touch /home/ana/f, args: { name: ana, home: /home/new, move_home: true } }
  - { name: a new home beside the old, args: { name: ana, home: /home/new } }
  - { name: restores a lost home, given: afresh; rmdir /home/ana, args: { name: ana } }
  - { name: sets a password, args: { name: ana, password: $5$a$b } }
  - { name: an empty password, given: afresh; usermod -p '$5$a$b' ana, args: { name: ana, password: "" } }
  - { name: keeps a password, args: { name: ana, password: $5$a$b, update_password: on_create } }
  - { name: locks, given: afresh; usermod -p '$5$a$b' ana, args: { name: ana, password_lock: true } }
  - { name: unlocks, given: afresh; usermod -p '!$5$a$b' ana, args: { name: ana, password: $5$a$b, password_lock: no } }
  - { name: unlocks no password, args: { name: ana, password_lock: false } }
  - { name: stays locked, given: afresh; usermod -p '!$5$a$b' ana, args: { name: ana, password: $5$a$b } }
  - { name: expires, args: { name: ana, expires: 1900000000.5 } }
  - { name: expires no more, given: afresh; usermod -e 2030-01-01 ana, args: { name: ana, expires: -1 } }
  - { name: ages, args: { name: ana, password_expire_max: 60, password_expire_min: 0 } }
  - { name: is disabled after expiry, args: { name: ana, password_expire_account_disable: 10 }, ignore: [again] }
  - { name: removes, args: { name: ana, state: absent } }
  - { name: removes with its home, args: { name: ana, state: absent, remove: true, force: true } }
  - { name: removes none, args: { name: bo, state: absent } }
  - name: makes a key
    args:
      {
        name: ana,
        generate_ssh_key: true,
        ssh_key_type: ed25519,
        ssh_key_comment: hers,
        ssh_key_passphrase: open sesame,
      }
    probe: test ! -e /home/ana/.ssh/id_ed25519 || ssh-keygen -y -P 'open sesame' -f /home/ana/.ssh/id_ed25519 | diff - /home/ana/.ssh/id_ed25519.pub
    ignore: [ssh_fingerprint, ssh_public_key, stdout, stdout_lines]
  - name: keeps a key
    given: |
      afresh; echo '-----BEGIN OPENSSH PRIVATE KEY-----' > key; chmod 600 key
      echo 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f my key' > key.pub
    args: { name: ana, generate_ssh_key: true, ssh_key_file: "{{ dir }}/key" }
