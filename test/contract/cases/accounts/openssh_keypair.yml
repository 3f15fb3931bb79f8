reads: true
contents: false
given: ssh-keygen -q -t ecdsa -N '' -C first -f old; cp old.pub /tmp/old.pub
probe: |
  for key in *.pub; do
    ssh-keygen -l -f $key | cut -d' ' -f1,3-
    cut -d' ' -f2 $key | grep -cf - /tmp/old.pub
    head -n1 ${key%.pub}
    ssh-keygen -y -P 'open sesame' -f ${key%.pub} | cut -d' ' -f2 | grep -cf - $key
  done
ignore: [fingerprint, public_key, diff]
cases:
  - { name: creates, args: { path: "{{ dir }}/new", type: ed25519, comment: mine } }
  - {
      name: creates RSA for an owner,
      args: { path: "{{ dir }}/new", size: 2048, owner: ana, mode: "0400", comment: "" },
    }
  - { name: creates without a comment, args: { path: "{{ dir }}/new", type: ecdsa, size: 384 } }
  - name: creates with a passphrase
    args: { path: "{{ dir }}/new", type: ed25519, passphrase: open sesame, comment: mine }
    reads: false
  - { name: keeps, args: { path: "{{ dir }}/old", type: ecdsa } }
  - { name: changes the comment, args: { path: "{{ dir }}/old", type: ecdsa, comment: second } }
  - { name: changes the owner, args: { path: "{{ dir }}/old", type: ecdsa, owner: ana, group: crew } }
  - name: restores the public key
    given: ssh-keygen -q -t ecdsa -N '' -C first -f old; mv old.pub /tmp/old.pub
    args: { path: "{{ dir }}/old", type: ecdsa }
  - { name: another type, args: { path: "{{ dir }}/old", type: ed25519, comment: second } }
  - { name: another type is left, args: { path: "{{ dir }}/old", type: ed25519, regenerate: never } }
  - { name: another type fails, args: { path: "{{ dir }}/old", type: ed25519, regenerate: fail } }
  - { name: by force, args: { path: "{{ dir }}/old", type: ecdsa, force: true, comment: second } }
  - {
      name: a broken key stays,
      given: echo broken > old; chmod 600 old,
      probe: cat old,
      args: { path: "{{ dir }}/old" },
    }
  - { name: removes, args: { path: "{{ dir }}/old", state: absent }, probe: ls }
