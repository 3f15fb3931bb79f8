reads: true
given: mkdir -p s/sub; echo b > s/20.conf; printf a > s/10.conf; echo h > s/.hidden; printf c > s/30.txt
project: {files/parts/1: "one\n", files/parts/2: "two\n"}
cases:
  - name: joins
    args: {src: "{{ dir }}/s", dest: "{{ dir }}/n", mode: "0600"}
  - name: chooses
    args: {src: "{{ dir }}/s", dest: "{{ dir }}/n", regexp: "conf$|den", ignore_hidden: true, delimiter: '#\t--'}
  - name: from the project
    args: {src: parts, dest: "{{ dir }}/n", remote_src: false}
  - name: no folder
    args: {src: "{{ dir }}/none", dest: "{{ dir }}/n"}
  - name: refused by validate
    args: {src: "{{ dir }}/s", dest: "{{ dir }}/n", validate: "false %s"}
    ignore: [result, check]
