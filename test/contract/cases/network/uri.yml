reads: true
ignore: [body]
project: { files/note.txt: "from the project\n" }
cases:
  - { name: JSON, args: { url: &echo "http://localhost:8080/echo", headers: { X-Test: 5 }, http_agent: me } }
  - { name: content in another charset, args: { url: "http://localhost:8080/latin", return_content: true } }
  - { name: posts JSON, args: { url: *echo, method: post, body_format: json, body: { a: [1, 2.0, null], é: true } } }
  - { name: posts a form, args: { url: *echo, method: POST, body_format: form-urlencoded, body: { a: [1, b c], d: é& } } }
  - { name: posts text, args: { url: *echo, method: PUT, body: text } }
  - { name: posts a project file, args: { url: *echo, method: POST, src: note.txt, headers: { Content-Type: text/plain } } }
  - name: posts parts
    args: { url: "http://localhost:8080/form", method: POST, body_format: form-multipart, body: { a: text, b: { filename: note.txt }, c: { content: x, filename: c.bin, mime_type: a/b } } }
  - { name: an accepted status, args: { url: "http://localhost:8080/status?code=418&x-tea=hot", status_code: "200,418", return_content: true } }
  - { name: another status, args: { url: "http://localhost:8080/none" }, says: "Status code was 404 and not [200]" }
  - { name: refused, args: { url: "http://localhost:8081/" }, says: Connection refused }
  - { name: too slow, args: { url: "http://localhost:8080/slow", timeout: 1 } }
  - { name: follows with cookies, args: { url: &moved "http://localhost:8080/status?code=302&location=/echo&set-cookie=id%3D1" } }
  - { name: does not follow a POST, args: { url: *moved, method: POST, status_code: 302 } }
  - { name: follows a POST with a GET, args: { url: *moved, method: POST, body: x, follow_redirects: all } }
  - { name: repeats a POST, args: { url: "http://localhost:8080/status?code=307&location=/echo", method: POST, body: x, follow_redirects: all } }
  - { name: follows nothing, args: { url: *moved, follow_redirects: none, status_code: 302 } }
  - { name: unredirected_headers, args: { url: *moved, headers: { X-Test: a }, unredirected_headers: [x-test] } }
  - { name: endless redirects, args: { url: "http://localhost:8080/loop" }, ignore: [result] }
  - { name: a login waits to be asked for, args: { url: *echo, user: ana, password: s3cret } }
  - { name: a forced login, args: { url: *echo, user: ana, password: s3cret, force_basic_auth: true } }
  - { name: a digest login, args: { url: "http://localhost:8080/digest?a=b", user: ana, password: s3cret } }
  - { name: a client certificate, args: { url: "https://localhost:8443/client", ca_path: /srv/cert.pem, client_cert: /srv/cert.pem, client_key: /srv/key.pem } }
  - { name: a socket, args: { url: "http://localhost/echo", unix_socket: /run/www.sock } }
  - { name: saves, args: { url: "http://localhost:8080/hello.txt", dest: "{{ dir }}/f", mode: "0600", status_code: [200, 304] } }
  - { name: creates, args: { url: *echo, method: POST, creates: /etc } }
  - { name: HEAD of a compressed answer, args: { url: "http://localhost:8080/gzip", method: HEAD } }
