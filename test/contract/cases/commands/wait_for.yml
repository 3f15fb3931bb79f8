reads: true
given: echo 'pid 42' > f
cases:
  - name: an open port
    args: {port: 22}
  - name: a greeting
    args: {host: localhost, port: 22, search_regex: 'SSH-(\d)'}
  - name: a closed port
    args: {port: 1, timeout: 1}
    says: "Timeout when waiting for 127.0.0.1:1"
  - name: a stopped port
    args: {port: 1, state: stopped}
  - name: a port that stays
    args: {port: 22, state: stopped, timeout: 1, msg: still there}
    says: still there
  - name: drained
    args: {port: 22, state: drained}
  - name: a file
    args: {path: "{{ dir }}/f"}
  - name: text in a file
    args: {path: "{{ dir }}/f", search_regex: '^pid (?P<pid>\d+)$'}
  - name: no file
    args: {path: "{{ dir }}/none", state: absent}
  - name: only time
    args: {timeout: 0}
  - name: port and path
    args: {port: 22, path: /etc}
