reads: true
cases:
  - name: answers
    args: {}
  - name: echoes
    args: {data: hello}
