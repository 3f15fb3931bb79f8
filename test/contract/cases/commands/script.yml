project:
  files/say.sh: "#!/bin/sh -e\necho \"$# $1 $PWD\"\n"
  files/plain.sh: "touch n; echo no >&2; exit $1\n"
cases:
  - name: runs
    args: 'say.sh "a b" $HOME'
  - name: in a folder
    args: {cmd: plain.sh 0, chdir: "{{ dir }}", creates: "{{ dir }}/n", executable: bash}
    ignore: [again]
  - name: fails
    args: {cmd: plain.sh 3, chdir: "{{ dir }}"}
  - name: made already
    args: "say.sh creates=/etc"
  - name: nothing to remove
    args: "say.sh removes=/none"
  - name: no script
    args: none.sh
  - name: as a user
    args: {cmd: say.sh, chdir: /tmp}
    task: {become: true, become_user: ana}
