reads: true
given: printf 'x=1\n[a]\nx=2\n[b]\nx=3\n' > f
cases:
  - name: replaces
    args: {path: "{{ dir }}/f", regexp: '^x=(\d)$', replace: 'y=\1', backup: true}
  - name: removes
    args: {path: "{{ dir }}/f", regexp: '^x.*\n'}
  - name: after
    args: {path: "{{ dir }}/f", regexp: x, replace: y, after: '\[a\]'}
  - name: before
    args: {path: "{{ dir }}/f", regexp: x, replace: y, before: '\['}
  - name: between
    args: {path: "{{ dir }}/f", regexp: x, replace: y, after: '\[a\]', before: '\['}
  - name: no such section
    args: {path: "{{ dir }}/f", regexp: x, replace: y, after: nowhere, mode: "0600"}
    ignore: [msg]
  - name: the same again
    args: {path: "{{ dir }}/f", regexp: x, replace: x}
  - name: only the mode
    args: {path: "{{ dir }}/f", regexp: z, mode: "0600"}
  - name: a bad group
    args: {path: "{{ dir }}/f", regexp: x, replace: '\3'}
  - name: no file
    args: {path: "{{ dir }}/n", regexp: x}
    says: does not exist
  - name: latin-1
    given: printf 'Jos\351\n' > f
    args: {path: "{{ dir }}/f", regexp: é, replace: è, encoding: latin-1}
  - name: CRLF without a change
    given: printf 'a\r\nb\r\n' > f
    args: {path: "{{ dir }}/f", regexp: ^a$, replace: a}
