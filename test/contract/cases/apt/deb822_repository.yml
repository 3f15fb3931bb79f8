reads: true
given: rm -f /etc/apt/sources.list.d/* /etc/apt/keyrings/*
watch: [/etc/apt/sources.list.d, /etc/apt/keyrings]
cases:
  - name: many fields
    args: { name: My_Repo 1.2, uris: [http://a.example.org, http://b.example.org], suites: stable, components: "main,more", types: [deb, deb-src], enabled: no, by_hash: yes, date_max_future: 5, inrelease_path: x, architectures: amd64, mode: "0600" }
  - { name: a key by URL, args: { name: a, uris: http://a.example.org, suites: ./, signed_by: "http://localhost:8080/second.asc" } }
  - { name: a key by path, args: { name: a, uris: http://a.example.org, suites: ./, signed_by: /srv/www/second.asc } }
  - { name: the key itself, args: { name: a, uris: http://a.example.org, suites: ./, signed_by: "{{ lookup('file', '/srv/www/second.asc') }}" } }
  - { name: no key there, args: { name: a, uris: http://a.example.org, signed_by: "http://localhost:8080/none" } }
  - name: removes with its key
    given: rm -f /etc/apt/sources.list.d/*; touch /etc/apt/sources.list.d/a.sources /etc/apt/keyrings/a.asc
    args: { name: a, state: absent }
