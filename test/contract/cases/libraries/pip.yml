given: rm -rf /srv/venv/lib/*/*/tl_one* /usr/local/lib/python3*/*/tl_one* ../new
probe: ls -d /srv/venv/lib/*/*/tl_one-* /usr/local/lib/python3*/*/tl_one-* ../new/lib/*/*/tl_one-* 2>/dev/null
ignore: [stdout, stdout_lines, stderr, stderr_lines]
cases:
  - { name: a range, reads: true, args: { name: "TL_One>=1,<2", virtualenv: /srv/venv }, ignore: [cmd] }
  - { name: makes the environment, reads: true, args: { name: tl-one, version: 1.0.0, virtualenv: /srv/contract/new, virtualenv_command: python3 -m venv } }
  - { name: latest, given: &old /srv/venv/bin/pip install -q tl-one==1.0.0, args: { name: tl-one, state: latest, virtualenv: /srv/venv } }
  - { name: removes, reads: true, given: *old, args: { name: tl-one, state: absent, virtualenv: /srv/venv } }
  - { name: requirements, given: rm -rf /srv/venv/lib/*/*/tl_one* ../new; echo tl-one >r.txt, args: { requirements: r.txt, chdir: "{{ dir }}", executable: /srv/venv/bin/pip } }
  - { name: the system's Python is guarded, args: { name: tl-one }, says: externally-managed, ignore: [cmd] }
  - { name: break_system_packages, reads: true, args: { name: tl-one, break_system_packages: true }, ignore: [cmd] }
  - { name: no names, args: { name: [] } }
