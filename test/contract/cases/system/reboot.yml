cases:
  - { name: refuses on the machine that runs the playbook, args: { reboot_timeout: 60 } }
