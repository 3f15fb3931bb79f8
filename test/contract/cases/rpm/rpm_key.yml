given: having
probe: rpm -q gpg-pubkey
cases:
  - { name: by URL, args: { key: "http://localhost:8080/first.asc", fingerprint: 2305 AE17 BC0B E2B4 6BCA 0914 934A A433 8F42 691B } }
  - { name: another fingerprint, args: { key: /srv/www/first.asc, fingerprint: 9E3EDBC9F72A1FC4973632FA2BA4E549AE279FBC }, says: does not match }
  - { name: removes by id, given: having; rpm --import /srv/www/first.asc, args: { key: 8F42691B, state: absent } }
  - { name: an id cannot be imported, args: { key: 8F42691B } }
  - { name: not a key, args: { key: "http://localhost:8080/hello.txt" }, says: Not a public key }
