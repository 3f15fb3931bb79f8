given: having
probe: rpm -qa 'tl-*' | sort
cases:
  # On Debian, Ansible has to be told the backend.
  - { name: installs, args: { use_backend: dnf4, name: tl-one } }
  - { name: with dependencies, args: { use_backend: dnf4, name: tl-app, install_weak_deps: false }, ignore: [results] }
  - { name: present does not upgrade, given: having tl-one-1.0 tl-lib-1.0, args: { use_backend: dnf4, name: [tl-one, tl-feature, /opt/tl-lib, tl-one >= 1.0] } }
  - { name: latest, given: having tl-one-1.0, args: { use_backend: dnf4, name: tl-one, state: latest } }
  - { name: all that is installed, given: having tl-one-1.0, args: { use_backend: dnf4, name: "*", state: latest } }
  - { name: a newer one will do, given: having tl-one-2.0, args: { use_backend: dnf4, name: tl-one-1.0 } }
  - { name: a downgrade, given: having tl-one-2.0, args: { use_backend: dnf4, name: tl-one-1.0, allow_downgrade: true } }
  - { name: a group, args: { use_backend: dnf4, name: "@Test tools" }, ignore: [results] }
  - { name: a URL, args: { use_backend: dnf4, name: "http://localhost:8080/tl-one-1.0-1.noarch.rpm", disable_gpg_check: true }, ignore: [results] }
  - { name: an unsigned file, args: { use_backend: dnf4, name: /srv/www/tl-one-1.0-1.noarch.rpm } }
  - { name: not in any repository, args: { use_backend: dnf4, name: none } }
  - { name: removes, given: having tl-one-1.0, args: { use_backend: dnf4, name: "tl-one,none", state: absent }, ignore: [results] }
  - { name: lists, given: having tl-lib-1.0, args: { use_backend: dnf4, list: tl-lib } }
  - { name: updates the cache, args: { use_backend: dnf4, update_cache: true } }
