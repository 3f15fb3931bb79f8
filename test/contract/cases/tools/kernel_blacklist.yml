reads: true
given: printf '# blacklist a\nblacklist b\n' > f
cases:
  - name: adds
    args: {name: a, blacklist_file: '{{ dir }}/f'}
  - name: makes the file
    args: {name: a, blacklist_file: '{{ dir }}/new'}
  - name: removes
    args: {name: b, blacklist_file: '{{ dir }}/f', state: absent}
