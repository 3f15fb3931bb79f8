reads: true
given: printf 'a\377\n' > f
cases:
  - name: reads bytes
    args: {src: "{{ dir }}/f"}
  - name: no file
    args: {path: "{{ dir }}/none"}
    says: not found
  - name: a folder
    args: {src: "{{ dir }}"}
