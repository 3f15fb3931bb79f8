reads: true
given: printf '# top\na=1\nb=1\na=2\n# end\n' > f
cases:
  - name: appends
    args: {path: "{{ dir }}/f", line: c=1}
  - name: finds the line
    args: {dest: "{{ dir }}/f", line: b=1}
  - name: replaces the last match
    args: {path: "{{ dir }}/f", regexp: ^a=, line: a=3, backup: yes}
  - name: replaces the first match
    args: {path: "{{ dir }}/f", regexp: ^a=, line: a=3, firstmatch: true}
  - name: a match beats the line itself
    args: {path: "{{ dir }}/f", regexp: ^a=, line: a=1}
  - name: no match but the line itself
    args: {path: "{{ dir }}/f", regexp: ^z, line: a=1, insertafter: top}
  - name: after the last match
    args: {path: "{{ dir }}/f", line: x, insertafter: ^a=}
  - name: before the first match
    args: {path: "{{ dir }}/f", line: x, insertbefore: ^a=, firstmatch: true}
  - name: before with a regexp that matches
    args: {path: "{{ dir }}/f", regexp: ^b=, line: b=2, insertbefore: top}
  - name: after with the line elsewhere
    args: {path: "{{ dir }}/f", line: b=1, insertafter: end}
  - name: first match hides a later line
    args: {path: "{{ dir }}/f", line: b=1, insertafter: top, firstmatch: true}
  - name: at the start
    args: {path: "{{ dir }}/f", line: x, insertbefore: BOF}
  - name: an anchor that is not there
    args: {path: "{{ dir }}/f", line: x, insertbefore: nowhere}
  - name: backrefs
    args: {path: "{{ dir }}/f", regexp: '^(?P<k>b)=(\d)$', line: '\g<k> = \2\2', backrefs: true}
  - name: backrefs without a match
    args: {path: "{{ dir }}/f", regexp: ^(z), line: '\1', backrefs: true}
  - name: search_string
    args: {path: "{{ dir }}/f", search_string: "# e", line: "# e.nd"}
  - name: removes matches
    args: {path: "{{ dir }}/f", regexp: ^a=, state: absent, backup: true}
  - name: removes a line
    args: {path: "{{ dir }}/f", line: b=1, state: absent, mode: "0600"}
  - name: removes from no file
    args: {path: "{{ dir }}/none", line: b=1, state: absent}
  - name: no file
    args: {path: "{{ dir }}/none", line: x}
    says: does not exist
  - name: creates with folders
    args: {path: "{{ dir }}/d/e/f", line: x, create: true, mode: 0640}
  - name: only the mode
    args: {path: "{{ dir }}/f", line: b=1, mode: o-r}
  - name: line and owner
    args: {path: "{{ dir }}/f", line: x, owner: ana, group: crew}
  - name: no final newline
    given: printf 'a\nb' > f
    args: {path: "{{ dir }}/f", line: c}
  - name: the unended line is the line
    given: printf 'a\nb' > f
    args: {path: "{{ dir }}/f", line: b}
  - name: CRLF has the line
    given: printf 'a\r\nb\r\n' > f
    args: {path: "{{ dir }}/f", line: a}
  - name: CRLF has the match
    given: printf 'a\r\nb\r\n' > f
    args: {path: "{{ dir }}/f", regexp: ^a$, line: a}
  - name: accents
    given: printf 'José=1\n' > f
    args: {path: "{{ dir }}/f", regexp: '^\w+=', line: José=2}
  - name: latin-1
    given: printf 'Jos\351=1\n' > f
    args: {path: "{{ dir }}/f", regexp: ^José, line: José=2, encoding: latin-1}
  - name: several lines
    args: {path: "{{ dir }}/f", line: "x\ny"}
  - name: a line with its own end
    args: {path: "{{ dir }}/f", regexp: ^b, line: "b=2\n"}
  - name: through a link
    given: echo a > real; ln -s real f
    args: {path: "{{ dir }}/f", line: b}
  - name: refused by validate
    args: {path: "{{ dir }}/f", line: x, validate: "grep -q zzz %s", backup: true}
    says: failed to validate
  - name: a folder
    args: {path: "{{ dir }}", line: x}
  - name: no line
    args: {path: "{{ dir }}/f", regexp: a}
  - name: an unknown parameter
    args: {path: "{{ dir }}/f", lien: a}
    says: "Did you mean 'line'?"
  - name: keeps ACL and extended attributes
    given: echo a > f; chown ana f; setfacl -m g:crew:rw f; setfattr -n user.note -v kept f
    args: {path: "{{ dir }}/f", line: b}
    probe: getfacl f; getfattr -d f
  - name: an empty line
    args: {path: '{{ dir }}/f', regexp: ^b, line: ''}
    ignore: [again]
  - name: a number
    args: {path: '{{ dir }}/f', line: 1.50}
  - name: a null regexp
    args: {path: '{{ dir }}/f', regexp: null, line: x}
  - name: an empty anchor
    args: {path: '{{ dir }}/f', line: x, insertafter: ''}
  - name: before EOF
    args: {path: '{{ dir }}/f', line: x, insertbefore: EOF}
  - name: after BOF
    args: {path: '{{ dir }}/f', line: x, insertafter: BOF}
  - name: backrefs and create
    args: {path: '{{ dir }}/n', regexp: a, line: b, backrefs: true, create: true}
  - name: a regexp that takes in the line end
    args: {path: '{{ dir }}/f', regexp: '^(b=\d\s*)$', line: '#\1', backrefs: true}
  - name: an empty file
    given: touch f
    args: {path: '{{ dir }}/f', line: x, insertafter: a}
  - name: a relative path
    args: {path: ../case/f, line: x}
  - name: as key and value
    args: 'dest={{ dir }}/f regexp="^b=" line="b=a b" mode=0600'
