reads: true
given: |
  rm -f /etc/sudoers.d/*; echo 'ana ALL=NOPASSWD: ALL' > /etc/sudoers.d/old
watch: [/etc/sudoers.d]
cases:
  - { name: a user, args: { name: new, user: ana, commands: /bin/ls } }
  - name: a group with everything
    args: { name: new, group: crew, commands: [/bin/ls, /bin/cat *], host: web, runas: ana, noexec: true, setenv: true }
  - { name: with a password, args: { name: old, user: ana, commands: ALL, nopassword: false } }
  - { name: only the mode, args: { name: old, user: ana, commands: ALL } }
  - { name: a broken rule, args: { name: new, user: ana, commands: ls }, ignore: [result] }
  - { name: unchecked, args: { name: new, user: ana, commands: ls, validation: absent, sudoers_path: "{{ dir }}" } }
  - { name: removes, args: { name: old, state: absent } }
