given: >-
  mkdir -p ~/.ansible_async; cd ~/.ansible_async; echo '{"changed": true, "rc": 0, "stdout": "a"}' > done; echo '{"started": true, "finished": false, "ansible_job_id": "busy"}' > busy; echo '{"failed": true, "msg": "no", "rc": 1}' > bad
cases:
  - name: finished
    args: {jid: done}
  - name: running
    args: {jid: busy}
  - name: failed
    args: {jid: bad}
  - name: unknown
    args: {jid: none}
    says: could not find job
