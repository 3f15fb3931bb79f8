reads: true
given: mkdir -p d/e; echo hello > a.log; printf 'x\nkey=1\n' > d/b.txt; head -c 2048 /dev/zero > d/e/c.log; touch .h; touch -d 2020-01-01 a.log; chmod 600 d/b.txt; ln -s d l
ignore: [files.blocks, files.block_size]
cases:
  - name: one folder
    args: {paths: "{{ dir }}"}
  - name: patterns
    args: {path: "{{ dir }}", patterns: "*.log,*.none", excludes: a*, recurse: true, get_checksum: true}
  - name: a regex
    args: {paths: ["{{ dir }}"], patterns: ['b\.t'], use_regex: true, recurse: true}
  - name: hidden
    args: {paths: "{{ dir }}", patterns: .h, hidden: true}
  - name: folders to a depth
    args: {paths: "{{ dir }}", file_type: directory, recurse: true, depth: 1}
  - name: files to a depth
    args: {paths: "{{ dir }}/", recurse: true, depth: 2, patterns: "[bc].*"}
  - name: links
    args: {paths: "{{ dir }}", file_type: link}
  - name: through links
    args: {paths: "{{ dir }}/l", recurse: true, follow: true, patterns: c.log}
  - name: old
    args: {paths: "{{ dir }}", age: 4w, recurse: true}
  - name: young and large
    args: {paths: "{{ dir }}", age: -1h, size: 1k, recurse: true}
  - name: contains
    args: {paths: "{{ dir }}", contains: key=, recurse: true}
  - name: contains only at a line's start
    args: {paths: "{{ dir }}", contains: ey=, recurse: true}
  - name: contains anywhere
    args: {paths: "{{ dir }}", contains: 'x\nk', read_whole_file: true, recurse: true}
  - name: a mode
    args: {paths: "{{ dir }}", mode: "u=rw", recurse: true}
  - name: part of a mode
    args: {paths: "{{ dir }}/d", mode: "0044", exact_mode: false, recurse: true}
  - name: a limit
    args: {paths: "{{ dir }}", limit: 1, recurse: true}
    ignore: [examined]
  - name: no folder
    args: {paths: "{{ dir }}/none"}
    ignore: [skipped_paths]
  - name: a bad age
    args: {paths: "{{ dir }}", age: soon}
