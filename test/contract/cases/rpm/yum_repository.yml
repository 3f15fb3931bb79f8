reads: true
cases:
  - name: adds
    args: { name: epel, description: EPEL $releasever, reposdir: &dir "{{ dir }}", baseurl: [http://a.example.org, http://b.example.org], gpgcheck: yes, enabled: no, priority: 5, exclude: [a*, b], includepkgs: c, gpgkey: http://a.example.org/key, mode: "0600" }
  - name: replaces one of two
    given: &two printf '# why\n[a]\nname=A\nbaseurl=http://a.example.org\n  http://b.example.org\n[b]\nName=B\ncost=1\n' >f.repo
    args: { name: a, file: f, description: A, reposdir: *dir, metalink: "http://a.example.org/?x=1" }
  - { name: has it in another order, given: *two, args: { name: a, file: f, description: A, reposdir: *dir, baseurl: [http://a.example.org, http://b.example.org] } }
  - { name: removes one of two, given: *two, args: { name: b, file: f, reposdir: *dir, state: absent } }
  - { name: removes the last, given: "echo '[a]' >a.repo", args: { name: a, reposdir: *dir, state: absent } }
  - { name: no address, args: { name: a, description: A, reposdir: *dir } }
