independent: true
packages: [python3-cryptography, python3-bcrypt]
setup: |
  useradd -m -u 1500 ana
  groupadd -g 1600 crew
  groupadd -g 1601 ops
  mkdir /srv/accounts
  cp -a /etc/passwd /etc/group /etc/shadow /etc/gshadow /etc/subuid /etc/subgid /srv/accounts
  # Cases start with this, so that none depends on another.
  printf '#!/bin/sh\ncp -a /srv/accounts/* /etc; rm -rf /home/* /var/mail/*; install -d -o ana -g ana /home/ana\n' > /usr/local/bin/afresh
  chmod +x /usr/local/bin/afresh
