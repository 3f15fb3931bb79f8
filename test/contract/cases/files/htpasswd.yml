reads: true
given: htpasswd -bc f ana first 2>/dev/null; echo '# note' >> f; htpasswd -bB f bo second 2>/dev/null
contents: false
probe: sed -E 's/(:(\$[^$]*\$|\{SHA\})?).*/\1/' f; for p in first second new; do for u in ana bo cy; do htpasswd -vb f $u $p 2>/dev/null && echo $u $p; done; done
ignore: [size]
cases:
  - name: adds
    args: {path: "{{ dir }}/f", name: cy, password: new, mode: "0640"}
  - name: knows a password
    args: {path: "{{ dir }}/f", name: ana, password: first}
  - name: changes a password
    args: {path: "{{ dir }}/f", name: ana, password: new}
  - name: SHA-512
    args: {path: "{{ dir }}/f", name: cy, password: new, crypt_scheme: sha512_crypt}
  - name: SHA-1
    args: {path: "{{ dir }}/f", name: cy, password: new, hash_scheme: ldap_sha1}
  - name: removes
    args: {path: "{{ dir }}/f", name: ana, state: absent}
  - name: creates
    given: ""
    args: {path: "{{ dir }}/f", name: cy, password: new}
  - name: does not create
    given: ""
    args: {path: "{{ dir }}/f", name: cy, password: new, create: false}
  - name: removes from no file
    given: ""
    args: {path: "{{ dir }}/f", name: cy, state: absent}
