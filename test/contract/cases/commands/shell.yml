cases:
  - name: runs
    args: "echo a | tr a b > {{ dir }}/f; echo $0"
  - name: several lines
    args: "cat <<END\n a=1\nEND\n"
  - name: another shell
    args: {cmd: "echo ${BASH_VERSION:+bash} $PWD", executable: /bin/bash, chdir: "{{ dir }}"}
  - name: writes to its own streams
    args: "echo a; echo b > /dev/stdout; echo c > /dev/stderr; echo d >&2"
  - name: leaves a daemon
    args: "sleep 8 & echo started"
    task: {timeout: 6}
  - name: creates
    reads: true
    args: {cmd: echo a > f, chdir: "{{ dir }}", creates: f}
  - name: fails
    args: exit 2
  - name: a user's environment
    args: "echo $HOME $USER $LOGNAME $SHELL $PATH $SUDO_USER $A; id -G"
    task: {become: true, become_user: ana, environment: {A: b}}
  - name: a login's environment
    given: echo 'echo hello; export FROM_PROFILE=yes' > /home/ana/.bash_profile
    args: echo $FROM_PROFILE
    task: {become: true, become_user: ana, become_flags: -i}
