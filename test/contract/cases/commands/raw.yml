cases:
  - name: runs
    args: "echo a; echo b >&2"
  - name: fails
    args: exit 3
  - name: another shell
    args: "executable=/bin/bash echo ${BASH_VERSION:+bash}"
