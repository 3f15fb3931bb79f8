given: having
probe: dpkg-query -Wf '${Package} ${Status}\n' 'tl-*' | grep -v not-installed
ignore: [cache_update_time, stdout, stdout_lines, stderr, stderr_lines]
cases:
  - { name: finds apt and passes its parameters on, reads: true, args: { name: tl-app, state: present, install_recommends: false } }
  - { name: use, given: having tl-one_1.0-1, args: { name: tl-one, state: absent, use: apt } }
  - { name: a parameter of another manager, args: { name: tl-one, enablerepo: x }, says: enablerepo }
