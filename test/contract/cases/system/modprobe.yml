# A test host shares its kernel, so a module here is one that the list of built-in modules names.
reads: true
given: |
  mkdir -p /lib/modules/$(uname -r); echo kernel/net/some_net.ko > /lib/modules/$(uname -r)/modules.builtin
  mkdir -p /etc/modprobe.d; rm -f /etc/modprobe.d/* /etc/modules-load.d/*
  printf 'other\nspare\n' > /etc/modules-load.d/more.conf
  printf 'options spare a=1\n' > /etc/modprobe.d/more.conf
watch: [/etc/modprobe.d, /etc/modules-load.d]
cases:
  - { name: is built in, args: { name: some_net } }
  - { name: is not loaded, args: { name: spare, state: absent } }
  - { name: no such module, args: { name: spare }, ignore: [result] }
  - { name: at boot, args: { name: some_net, params: a=1 b=2, persistent: present } }
  - { name: new options at boot, args: { name: spare, state: absent, params: a=2, persistent: present } }
  - { name: not at boot, args: { name: spare, state: absent, persistent: absent } }
