reads: true
given: echo PURGE | debconf-communicate tl-one; printf 'tl-one tl/old multiselect b, a\ntl-one tl/flag boolean true\n' | debconf-set-selections
probe: debconf-show tl-one | sort; echo GET tl/secret | debconf-communicate tl-one
cases:
  - { name: lists, args: { name: tl-one } }
  - { name: a string, args: { name: tl-one, question: tl/name, vtype: string, value: José da Silva } }
  - { name: unseen, args: { name: tl-one, question: tl/name, vtype: select, value: "5", unseen: true } }
  - { name: a boolean, args: { name: tl-one, question: tl/flag, vtype: boolean, value: false } }
  - { name: a list in another order, args: { name: tl-one, question: tl/old, vtype: multiselect, value: [a, b] } }
  - name: a password is never shown
    args: { name: tl-one, question: tl/secret, vtype: password, value: s3cret }
    ignore: [current, diff]
  - { name: no type, args: { name: tl-one, question: tl/name, value: x } }
