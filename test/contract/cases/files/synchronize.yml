given: mkdir -p s/e d; echo a > s/a; echo b > s/e/b; ln -s a s/l; echo z > d/z; touch -d 2020-01-01 s
project: {files/site/index: "hello\n"}
ignore: [cmd]
cases:
  - name: a folder
    args: {src: "{{ dir }}/s", dest: "{{ dir }}/d"}
  - name: deletes
    args: {src: "{{ dir }}/s/", dest: "{{ dir }}/d", delete: true, rsync_opts: [--exclude=e]}
  - name: from the project
    args: {src: site/, dest: "{{ dir }}/n", archive: false, recursive: true, checksum: true}
  - name: no source
    args: {src: "{{ dir }}/none", dest: "{{ dir }}/d"}
    ignore: [result]
