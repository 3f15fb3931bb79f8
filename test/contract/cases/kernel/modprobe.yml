reads: true
given: |
  echo 'br_netfilter (live)' > /proc/modules
  rm -f /etc/modprobe.d/* /etc/modules-load.d/*
  printf 'spare\n' > /etc/modules-load.d/more.conf
  printf 'options spare a=1\n' > /etc/modprobe.d/more.conf
watch: [/etc/modprobe.d, /etc/modules-load.d]
probe: cat /proc/modules
cases:
  - { name: loads, args: { name: spare, params: a=1 b=2 } }
  - { name: is loaded, args: { name: br-netfilter } }
  - { name: is built in, args: { name: some_net } }
  - { name: unloads, args: { name: br_netfilter, state: absent } }
  - { name: no such module, args: { name: none }, ignore: [result] }
  - { name: at boot, args: { name: some_net, params: a=1 b=2, persistent: present } }
  - { name: at boot without options, args: { name: some_net, persistent: present } }
  - { name: new options at boot, args: { name: spare, params: a=2, persistent: present } }
  - { name: not at boot, args: { name: spare, state: absent, persistent: absent } }
