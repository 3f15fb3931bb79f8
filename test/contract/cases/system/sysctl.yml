reads: true
given: |
  sysctl -qw net.ipv4.ip_forward=0 net.ipv4.ip_default_ttl=64 net.ipv4.ip_local_port_range='32768 60999'
  printf '# mine\n\n  net.ipv4.ip_default_ttl = 64\n; more\nnet.ipv4.ip_default_ttl=64\n' > /etc/sysctl.conf
watch: [/etc/sysctl.conf]
probe: sysctl net.ipv4.ip_forward net.ipv4.ip_default_ttl net.ipv4.ip_local_port_range
cases:
  - { name: adds, args: { name: net.ipv4.ip_forward, value: 1 } }
  - { name: a boolean, args: { key: net.ipv4.ip_forward, val: true, sysctl_file: "{{ dir }}/new.conf" } }
  - { name: finds it, args: { name: net.ipv4.ip_default_ttl, value: "64" } }
  - { name: changes only the file, args: { name: net.ipv4.ip_default_ttl, value: 70, reload: false } }
  - { name: sets it, args: { name: net.ipv4.ip_local_port_range, value: 20000 60000, reload: false, sysctl_set: true } }
  - name: reloads after drift
    given: sysctl -qw net.ipv4.ip_default_ttl=50; echo net.ipv4.ip_default_ttl=64 > /etc/sysctl.conf
    probe: sysctl net.ipv4.ip_default_ttl
    args: { name: net.ipv4.ip_default_ttl, value: 64 }
  - { name: removes, args: { name: net.ipv4.ip_default_ttl, state: absent } }
  - { name: removes none, args: { name: net.ipv4.ip_forward, state: absent } }
  - { name: an unknown key, args: { name: net.none, value: 1 } }
  - { name: an unknown key is passed over, args: { name: net.none, value: 1, ignoreerrors: true, sysctl_set: true } }
  - { name: a refused value, args: { name: net.ipv4.ip_default_ttl, value: many, sysctl_set: true } }
