reads: true
given: rm -f /etc/apt/sources.list.d/*
watch: [/etc/apt/sources.list.d]
cases:
  - { name: adds and updates, args: { repo: "deb [trusted=yes]  file:/srv/more-debs ./" } }
  - { name: named after its address, args: { repo: "deb [arch=amd64] https://ana:x@apt.example.org:8/a-b/ stable main # why", update_cache: no } }
  - name: joins a file
    given: rm -f /etc/apt/sources.list.d/*; printf '# ours\ndeb http://a.example.org/ x y\n' >/etc/apt/sources.list.d/f.list
    args: { repo: deb-src http://a.example.org/ x y, filename: f, mode: "0600", update_cache: no }
  - name: enables a line
    given: "rm -f /etc/apt/sources.list.d/*; echo '# deb http://a.example.org/ x y # why' >/etc/apt/sources.list.d/f.list"
    args: { repo: deb http://a.example.org/ x y, update_cache: no }
  - name: removes a line
    given: rm -f /etc/apt/sources.list.d/*; printf 'deb http://a.example.org/ x y\ndeb http://b.example.org/ x y\n' >/etc/apt/sources.list.d/f.list
    args: { repo: deb http://a.example.org/ x y, state: absent, update_cache: no }
  - name: removes the last line
    given: rm -f /etc/apt/sources.list.d/*; echo 'deb http://a.example.org/ x y' >/etc/apt/sources.list.d/f.list
    args: { repo: deb http://a.example.org/ x y, state: absent }
  - name: a source that fails is taken out again
    args: { repo: "deb http://localhost:8080/none x y", update_cache_retries: 1 }
    says: Failed to update apt cache
  - name: so is one that cannot be reached
    args: { repo: "deb http://localhost:8081/ x y", update_cache_retries: 1 }
    given: rm -f /etc/apt/sources.list.d/*; echo 'Acquire::Retries "0";' >/etc/apt/apt.conf.d/retries
  - { name: not a source, args: { repo: "http://a.example.org/ x" }, says: Invalid repository string }
