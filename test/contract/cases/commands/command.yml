given: touch a.1
cases:
  - name: runs
    args: 'printf "%s\n\n" "a b" c'
  - name: no shell
    args: "echo a > b; *"
  - name: argv
    args: {argv: [echo, 1, a b]}
  - name: fails
    args: {cmd: 'sh -c "echo out; echo err >&2; exit 3"'}
    says: non-zero return code
  - name: killed
    args: {cmd: "sh -c 'kill -9 $$'"}
  - name: no program
    args: no-such-program x
    says: Error executing command
  - name: nothing
    args: {cmd: ""}
  - name: creates
    reads: true
    args: "touch n chdir={{ dir }} creates=n"
  - name: creates by pattern
    reads: true
    args: {cmd: "false", creates: "{{ dir }}/*.[0-9]"}
  - name: removes
    reads: true
    args: {cmd: "rm {{ dir }}/a.1", removes: "{{ dir }}/a.1"}
  - name: no folder
    args: {cmd: "true", chdir: /none}
  - name: the playbook's folder
    args: pwd
  - name: stdin
    args: {cmd: cat -A /dev/stdin, stdin: a}
  - name: stdin as it is
    args: {cmd: cat, stdin: "a\r\n", stdin_add_newline: false, strip_empty_ends: false}
  - name: expands
    args: "echo $ONE ${ONE} $NONE ~ana/x"
    task: {environment: {ONE: 1}}
  - name: does not expand
    args: {cmd: echo $HOME ~, expand_argument_vars: false}
  - name: a removed parameter
    args: {cmd: "true", warn: false}
  - name: as a user
    args: id
    task: {become: true, become_user: ana}
  - name: as nobody known
    args: id
    task: {become: true, become_user: nobody-here}
    ignore: [result, check]
  - name: a timeout
    args: sleep 20
    task: {timeout: 1}
    ignore: [result]
  - name: polled
    args: echo a
    task: {async: 20, poll: 1}
  - name: polled for too long
    args: sleep 20
    task: {async: 1, poll: 1}
    ignore: [result]
    says: did not complete
  - name: left running
    args: "true"
    task: {async: 20, poll: 0}
