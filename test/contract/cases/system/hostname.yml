reads: true
given: |
  hostnamectl set-hostname old; rm -f /etc/machine-info
  printf '127.0.0.1 localhost\n127.0.1.1 old\n127.0.1.2 web1.example.test web1\n' > /etc/hosts
watch: [/etc/hostname, /etc/machine-info]
probe: hostname
cases:
  - { name: renames, args: { name: web1 } }
  - { name: a full name, args: { name: web1.example.test, use: systemd } }
  - { name: finds it, args: { name: old } }
  - {
      name: in files,
      args: { name: web1, use: alpine },
      probe: "",
      ignore: [ansible_facts.ansible_fqdn, ansible_facts.ansible_domain],
    }
