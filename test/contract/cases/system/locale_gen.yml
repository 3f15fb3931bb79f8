reads: true
given: |
  printf '# Pick some.\n# pt_PT ISO-8859-1\n# pt_PT.UTF-8 UTF-8\nen_GB ISO-8859-1\n' > /etc/locale.gen
  locale-gen
watch: [/etc/locale.gen]
probe: locale -a
cases:
  - { name: generates, args: { name: [pt_PT.UTF-8, en_GB] } }
  - { name: finds it, args: { name: en_GB } }
  - { name: the built-in one, args: { name: C.UTF-8 } }
  - { name: removes, args: { name: en_GB, state: absent } }
  - { name: no such locale, args: { name: xx_YY.UTF-8 }, ignore: [result] }
