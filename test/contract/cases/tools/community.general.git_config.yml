given: printf '[a]\n\tone = 1\n\tmany = x\n\tmany = y\n' > f; rm -f /etc/gitconfig ~/.gitconfig
watch: [/etc/gitconfig, /root/.gitconfig]
cases:
  - name: sets for the system
    args: {name: core.editor, value: vim -n}
  - name: sets for the user
    args: {name: alias.l, value: '--oneline', scope: global}
  - name: replaces every value
    args: {name: a.many, value: x, scope: file, file: '{{ dir }}/f'}
  - name: adds a value
    args: {name: a.many, value: z, scope: file, file: '{{ dir }}/f', add_mode: add}
  - name: unsets
    args: {name: a.many, state: absent, scope: file, file: '{{ dir }}/f'}
  - name: sets in a repository
    given: git init -q --template= .
    args: {name: user.name, value: Ana, scope: local, repo: '{{ dir }}'}
