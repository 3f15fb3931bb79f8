reads: true
given: rm -f /etc/apt/trusted.gpg* /etc/apt/trusted.gpg.d/* 2>/dev/null || true
probe: for f in /etc/apt/trusted.gpg ring.gpg; do [ -e $f ] && gpg --show-keys --with-colons <$f 2>/dev/null | grep ^.ub | cut -d':' -f1,2,5; done
contents: false
cases:
  - { name: by URL, args: { url: "http://localhost:8080/first.asc" } }
  - { name: by fingerprint, args: { id: "0x9e3edbc9f72a1fc4973632fa2ba4e549ae279fbc", file: /srv/www/second.asc } }
  - { name: data into a keyring, args: { data: "{{ lookup('file', '/srv/www/second.asc') }}", keyring: "{{ dir }}/ring.gpg" } }
  - name: there already by its subkey
    given: rm -f /etc/apt/trusted.gpg /etc/apt/trusted.gpg.d/*; cp /srv/www/first.asc /etc/apt/trusted.gpg.d
    args: { id: 6D553428, url: "http://localhost:8080/none" }
  - name: an expired key is renewed
    given: rm -f /etc/apt/trusted.gpg /etc/apt/trusted.gpg.d/*; apt-key add /srv/www/expired.asc
    args: { id: EF423F70C45F3494, url: "http://localhost:8080/renewed.asc" }
  - name: removes
    given: rm -f /etc/apt/trusted.gpg /etc/apt/trusted.gpg.d/*; apt-key add /srv/www/pks/lookup
    args: { id: 934AA4338F42691B, state: absent }
  # Ansible fails too, but leaves the wrong key trusted.
  - { name: another key than the one named, args: { id: 934AA4338F42691B, file: /srv/www/second.asc }, ignore: [state, result] }
  - { name: not a key, args: { url: "http://localhost:8080/hello.txt" }, ignore: [result] }
