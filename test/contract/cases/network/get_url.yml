reads: true
ignore: [src]
cases:
  - { name: downloads, args: { url: &hello "http://localhost:8080/hello.txt", dest: &f "{{ dir }}/f", mode: "0640" } }
  - { name: a newer file stays, given: echo old >f, args: { url: *hello, dest: *f } }
  - { name: a newer file gets its mode, given: echo old >f, args: { url: *hello, dest: *f, mode: "0600" } }
  - { name: an older file is replaced, given: echo old >f; touch -d 2010-01-01 f, args: { url: *hello, dest: *f, backup: true } }
  - { name: force, given: echo old >f, args: { url: *hello, dest: *f, force: true, tmp_dest: /run } }
  - { name: into a folder after a redirect, args: { url: "http://localhost:8080/status?code=302&location=/hello.txt", dest: "{{ dir }}" } }
  - { name: the server's name stays in the folder, args: { url: "http://localhost:8080/status?code=200&content-disposition=attachment;filename=%22../up%22", dest: "{{ dir }}" } }
  - { name: a checksum replaces, given: echo old >f, args: { url: *hello, dest: *f, checksum: "md5:B1946AC92492D2347C6235B4D2611184" } }
  - { name: a checksum spares the request, given: echo hello >f, args: { url: "http://localhost:8080/none", dest: *f, mode: "0600", checksum: "md5:b1946ac92492d2347c6235b4d2611184" } }
  - { name: a wrong checksum, given: echo old >f, args: { url: *hello, dest: *f, checksum: "sha1:00" }, says: did not match, ignore: [checksum_src, checksum_dest] }
  - { name: a list of checksums, args: { url: *hello, dest: *f, checksum: "sha256:http://localhost:8080/SHA256SUMS" } }
  - { name: a BSD list of checksums, args: { url: *hello, dest: *f, checksum: "sha256:http://localhost:8080/BSD" } }
  - { name: not found, args: { url: "http://localhost:8080/none", dest: *f } }
  - { name: refused, args: { url: "http://localhost:8081/", dest: *f }, says: Connection refused }
  - { name: cut short, args: { url: "http://localhost:8080/cut", dest: *f }, ignore: [result] }
  - { name: no such folder, args: { url: *hello, dest: "{{ dir }}/none/f" }, says: does not exist, ignore: [result] }
  - { name: gzip, args: { url: "http://localhost:8080/gzip", dest: *f } }
  - { name: a login, args: { url: "http://localhost:8080/private/hello.txt", dest: *f, url_username: ana, url_password: s3cret } }
  - { name: a login in the URL, args: { url: "http://ana:s3cret@localhost:8080/private/hello.txt", dest: *f }, ignore: [url] }
  - name: a login in netrc
    given: echo 'machine localhost login ana password s3cret' >netrc
    args: { url: "http://localhost:8080/private/hello.txt", dest: *f }
    task: { environment: { NETRC: "{{ dir }}/netrc" } }
  - { name: an unknown certificate, args: { url: &tls "https://localhost:8443/hello.txt", dest: *f } }
  - { name: validate_certs, args: { url: *tls, dest: *f, validate_certs: false } }
  - { name: a trusted certificate, args: { url: *tls, dest: *f }, task: { environment: { SSL_CERT_FILE: /srv/cert.pem } } }
  - { name: a proxy, args: { url: *hello, dest: *f }, task: { environment: { http_proxy: &proxy "http://127.0.0.1:3128" } } }
  - { name: no_proxy, args: { url: *hello, dest: *f }, task: { environment: { http_proxy: *proxy, no_proxy: "a.test, localhost" } } }
  - { name: use_proxy, args: { url: *hello, dest: *f, use_proxy: false }, task: { environment: { http_proxy: *proxy } } }
  - { name: a file URL, args: { url: "file:///srv/www/hello.txt", dest: *f }, ignore: [status_code] }
  - { name: not a URL, args: { url: "%zz", dest: *f, checksum: "sha256:http://localhost:8080/SHA256SUMS" }, ignore: [result] }
