reads: true
given: printf 'top\nmid\nmid\nend\n' > f; printf 'top\n# BEGIN ANSIBLE MANAGED BLOCK\nold\n# END ANSIBLE MANAGED BLOCK\nend\n' > g
cases:
  - name: appends
    args: {path: "{{ dir }}/f", block: "a\nb\n"}
  - name: updates in place
    args: {path: "{{ dir }}/g", block: new, insertbefore: BOF, backup: true}
  - name: removes
    args: {path: "{{ dir }}/g", state: absent}
  - name: an empty block removes
    args: {path: "{{ dir }}/g", block: ""}
  - name: after the last match
    args: {path: "{{ dir }}/f", block: a, insertafter: ^mid}
  - name: before the last match
    args: {path: "{{ dir }}/f", block: a, insertbefore: ^mid}
  - name: at the start
    args: {path: "{{ dir }}/f", content: a, insertbefore: BOF}
  - name: an anchor that is not there
    args: {path: "{{ dir }}/f", block: a, insertbefore: nowhere}
  - name: an anchor of several lines
    args: {path: "{{ dir }}/f", block: a, insertafter: '(?m)^top\nmid$'}
  - name: before an anchor of several lines
    args: {path: "{{ dir }}/f", block: a, insertbefore: '(?m)mid\nend'}
  - name: other markers
    args: {path: "{{ dir }}/g", block: a, marker: "<!-- {mark} -->", marker_begin: in, marker_end: out}
  - name: blank lines around
    args: {path: "{{ dir }}/f", block: a, insertafter: ^top, append_newline: true, prepend_newline: true}
  - name: blank lines at the end
    args: {path: "{{ dir }}/f", block: a, append_newline: true, prepend_newline: true}
  - name: no final newline
    given: printf top > f
    args: {path: "{{ dir }}/f", block: a}
  - name: half a pair of markers
    given: printf '# BEGIN ANSIBLE MANAGED BLOCK\nkept\n' > f
    args: {path: "{{ dir }}/f", block: a}
  - name: creates
    args: {path: "{{ dir }}/d/n", block: a, create: true, mode: "0600"}
  - name: no file
    args: {path: "{{ dir }}/n", block: a}
    says: does not exist
  - name: removes from no file
    args: {path: "{{ dir }}/n", state: absent}
  - name: removes from no file that it may create
    args: {path: "{{ dir }}/n", state: absent, create: true}
  - name: only the mode
    args: {path: "{{ dir }}/g", block: old, mode: "0600"}
