reads: true
given: |
  rm -f /var/spool/cron/crontabs/* /etc/cron.d/*
  printf 'MAILTO="ops"\n#Ansible: old\n1 2 * * * backup\n5 * * * * plain\n' | crontab -
  printf '#Ansible: old\n@daily ana tidy\n' > /etc/cron.d/app
watch: [/etc/cron.d]
probe: crontab -l; crontab -l -u ana
cases:
  - { name: adds, args: { name: new, job: "echo é > /dev/null", minute: "*/5", hour: 3, dom: 1, month: 2, dow: MON } }
  - { name: finds it, args: { name: old, job: backup, minute: 1, hour: 2 } }
  - { name: changes, args: { name: old, job: backup, special_time: reboot } }
  - { name: disables, args: { name: old, job: backup, minute: 1, hour: 2, disabled: true } }
  - { name: names a job that has no name, args: { name: new, job: plain, minute: 5 } }
  - { name: removes, args: { name: old, state: absent } }
  - { name: removes none, args: { name: new, state: absent } }
  - { name: for a user, args: { name: new, job: hello, user: ana } }
  - { name: as a user, args: { name: new, job: hello }, task: { become: true, become_user: ana }, reads: false }
  - { name: for no user, args: { name: new, job: hello, user: bo }, ignore: [result] }
  - { name: keeps a backup, args: { name: new, job: hello, backup: true }, ignore: [backup_file] }
  - { name: a variable, args: { name: PATH, value: /bin, env: true } }
  - { name: a variable after another, args: { name: PATH, value: /bin, env: true, insertafter: MAILTO } }
  - { name: a variable before none, args: { name: PATH, value: /bin, env: true, insertbefore: NONE } }
  - { name: changes a variable, args: { name: MAILTO, value: "", env: true } }
  - { name: removes a variable, args: { name: MAILTO, env: true, state: absent } }
  - { name: a new file, args: { name: new, job: hello, user: root, cron_file: new, special_time: weekly } }
  - { name: adds to a file, args: { name: new, job: hello, user: ana, cron_file: /etc/cron.d/app } }
  - { name: a variable in a file, args: { name: A, value: b, env: true, cron_file: app } }
  - { name: a file without a user, args: { name: new, job: hello, cron_file: app } }
  - { name: an emptied file goes, args: { name: old, cron_file: app, state: absent } }
  - { name: removes from no file, args: { name: old, cron_file: none, state: absent } }
  - { name: two kinds of time, args: { name: new, job: hello, special_time: daily, hour: 1 } }
  - { name: the system's crontab, args: { name: new, job: hello, user: root, cron_file: /etc/crontab } }
