reads: true
given: a2dismod -qf rewrite proxy_http proxy mpm_prefork; a2enmod -q mpm_event status autoindex
probe: ls /etc/apache2/mods-enabled
cases:
  - { name: enables, args: { name: rewrite } }
  - { name: enables what it needs too, args: { name: proxy_http } }
  - { name: finds it, args: { name: status } }
  - { name: is built in, args: { name: version }, reads: false }
  - { name: disables, args: { name: status, state: absent } }
  - { name: disables an essential one, args: { name: autoindex, state: absent, force: true } }
  - { name: disables the only MPM, args: { name: mpm_event, state: absent, ignore_configcheck: true } }
  - { name: no such module, args: { name: none }, ignore: [result] }
