reads: true
given: printf 'top = 1\n\n[a]\nx = 1\n;y = 2\nm = 1\nm=2\nflag\n\n# about b\n[b]\nx=9\n' > f
cases:
  - name: changes a value
    args: {path: "{{ dir }}/f", section: a, option: x, value: 5, backup: true}
  - name: adds an option
    args: {path: "{{ dir }}/f", section: a, option: n, value: v}
  - name: adds to the last section
    args: {path: "{{ dir }}/f", section: b, option: n, value: true, no_extra_spaces: true}
  - name: adds a section
    args: {path: "{{ dir }}/f", section: c, option: n, value: v}
  - name: adds only a section
    args: {path: "{{ dir }}/f", section: c}
  - name: before any section
    args: {path: "{{ dir }}/f", option: n, value: v}
  - name: changes before any section
    args: {path: "{{ dir }}/f", section: null, option: top, value: 2}
  - name: wakes a comment
    args: {path: "{{ dir }}/f", section: a, option: y, value: 2}
  - name: leaves a comment
    args: {path: "{{ dir }}/f", section: a, option: y, value: 3, modify_inactive_option: false}
  - name: respaces
    args: {path: "{{ dir }}/f", section: b, option: x, value: 9}
  - name: ignores spaces
    args: {path: "{{ dir }}/f", section: b, option: x, value: 9, ignore_spaces: true}
  - name: one value of several
    args: {path: "{{ dir }}/f", section: a, option: m, value: 2}
  - name: several values
    args: {path: "{{ dir }}/f", section: a, option: m, values: [3, 1, 4]}
  - name: one more value
    args: {path: "{{ dir }}/f", section: a, option: m, values: [1, 7], exclusive: false}
  - name: an empty value
    args: {path: "{{ dir }}/f", section: a, option: x, value: ""}
  - name: no value
    args: {path: "{{ dir }}/f", section: a, option: other, allow_no_value: true}
  - name: no value that is there
    args: {path: "{{ dir }}/f", section: a, option: flag, allow_no_value: true}
  - name: drops a value
    args: {path: "{{ dir }}/f", section: a, option: x, allow_no_value: true}
  - name: needs a value
    args: {path: "{{ dir }}/f", section: a, option: x}
  - name: removes an option
    args: {path: "{{ dir }}/f", section: a, option: m, state: absent}
  - name: removes one value
    args: {path: "{{ dir }}/f", section: a, option: m, value: 2, state: absent, exclusive: false}
  - name: does not remove a comment
    args: {path: "{{ dir }}/f", section: a, option: y, state: absent}
  - name: removes a section
    args: {path: "{{ dir }}/f", section: a, state: absent}
  - name: creates
    args: {path: "{{ dir }}/d/n", section: a, option: x, value: 1, mode: "0600"}
  - name: creates with no section
    args: {path: "{{ dir }}/n", option: x, value: 1}
  - name: does not create
    args: {path: "{{ dir }}/n", section: a, option: x, value: 1, create: false}
  - name: removes from no file
    args: {path: "{{ dir }}/n", section: a, state: absent}
  - name: no final newline
    given: "printf '[a]\\nx = 1' > f"
    args: {path: "{{ dir }}/f", section: a, option: x, value: 1}
  - name: spaces in the header
    given: "printf '[ a ]\\n  x = 1\\n' > f"
    args: {path: "{{ dir }}/f", section: a, option: x, value: 2}
  - name: a BOM and CRLF
    given: "printf '\\357\\273\\277[a]\\r\\nx = 1\\r\\n' > f"
    args: {path: "{{ dir }}/f", section: a, option: x, value: 1}
  - name: replaces a link
    given: "echo '[a]' > real; ln -s real f"
    args: {path: "{{ dir }}/f", section: a, option: x, value: 1}
    ignore: [diff]
  - name: follows a link
    given: "echo '[a]' > real; ln -s real f"
    args: {path: "{{ dir }}/f", section: a, option: x, value: 1, follow: true}
  - name: the section with a value
    given: printf '[p]\nk = 1\n[p]\nk = 2\n' > f
    args: {path: "{{ dir }}/f", section: p, section_has_values: [{option: k, value: 2}], option: x, value: 1}
  - name: no section with the value
    given: printf '[p]\nk = 1\n' > f
    args: {path: "{{ dir }}/f", section: p, section_has_values: [{option: k, values: [2, 3]}], option: x, value: 1}
  - name: a comment and the option
    given: "printf '[a]\\n; x = 0\\nx = 1\\n#x=2\\n' > f"
    args: {path: '{{ dir }}/f', section: a, option: x, value: 5}
  - name: a comment and the right option
    given: "printf '[a]\\n;x = 0\\nx = 1\\n' > f"
    args: {path: '{{ dir }}/f', section: a, option: x, value: 1}
  - name: an indented comment
    given: "printf '[a]\\n  # x = 0\\n;; x = 0\\nxy = 1\\n' > f"
    args: {path: '{{ dir }}/f', section: a, option: x, value: 1}
  - name: a section twice
    given: "printf '[a]\\ny = 1\\n[b]\\n[a]\\nx = 1\\n' > f"
    args: {path: '{{ dir }}/f', section: a, option: x, value: 2}
  - name: an empty section
    given: "printf '[a]\\n\\n; note\\n[b]\\n' > f"
    args: {path: '{{ dir }}/f', section: a, option: x, value: 2}
  - name: only comments before the first section
    given: "printf '# note\\n\\n[b]\\n' > f"
    args: {path: '{{ dir }}/f', option: x, value: 2}
  - name: a bare section
    args: {path: '{{ dir }}/f', section: c, allow_no_value: true}
  - name: a value where none is needed
    args: {path: '{{ dir }}/f', section: a, option: x, value: 2, allow_no_value: true}
    ignore: [again]
  - name: an empty section name
    args: {path: '{{ dir }}/f', section: '', option: top, value: 2}
  - name: trailing blanks
    given: "printf '[a] ; note\\nx = 1  \\n' > f"
    args: {path: '{{ dir }}/f', section: a, option: x, value: 1, ignore_spaces: true}
  - name: an indented header
    given: "printf '[a]\\n  [b]\\nx = 1\\n' > f"
    args: {path: '{{ dir }}/f', section: b, option: x, value: 2}
