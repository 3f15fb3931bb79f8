given: mkdir -p s/e; echo a > s/a.log; echo b > s/e/b.txt
contents: false
probe: for f in *.tgz *.tar *.txz; do test -f $f && tar -tf $f | sort; done; test -f o.zip && unzip -Z1 o.zip | sort; zcat s/*.gz 2>/dev/null
ignore: [size, archived, expanded_paths]
cases:
  - name: a folder
    reads: true
    args: {path: "{{ dir }}/s", dest: "{{ dir }}/o.tgz", mode: "0600"}
  - name: what a folder holds
    args: {path: "{{ dir }}/s/", dest: "{{ dir }}/o.txz", format: xz}
  - name: a pattern
    reads: true
    args: {path: "{{ dir }}/s/*", dest: "{{ dir }}/o.tar", format: tar, exclude_path: "{{ dir }}/s/a.log"}
  - name: zip
    reads: true
    args: {path: ["{{ dir }}/s/a.log", "{{ dir }}/s/e"], dest: "{{ dir }}/o.zip", format: zip}
  - name: leaves out by pattern
    reads: true
    args: {path: "{{ dir }}/s", dest: "{{ dir }}/o.tgz", exclusion_patterns: ["*.txt"]}
  - name: compresses one file
    reads: true
    args: {path: "{{ dir }}/s/a.log"}
  - name: compresses and removes
    args: {path: "{{ dir }}/s/a.log", remove: true}
  - name: archives one file
    reads: true
    args: {path: "{{ dir }}/s/a.log", dest: "{{ dir }}/o.tgz", force_archive: true}
  - name: archives and removes
    args: {path: "{{ dir }}/s", dest: "{{ dir }}/o.tgz", remove: true}
  - name: needs a dest
    args: {path: "{{ dir }}/s"}
  - name: one is missing
    args: {path: ["{{ dir }}/s/a.log", "{{ dir }}/s/none"], dest: "{{ dir }}/o.tgz"}
