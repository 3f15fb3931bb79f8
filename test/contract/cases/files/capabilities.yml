given: cp /bin/true f; cp /bin/true g; setcap cap_net_raw,cap_chown+ep g
contents: false
probe: getcap f g
cases:
  - name: grants
    args: {path: "{{ dir }}/f", capability: cap_net_bind_service=ep}
  - name: grants with a plus
    args: {path: "{{ dir }}/f", capability: cap_net_bind_service+ep}
    ignore: [again]
  - name: adds one
    args: {path: "{{ dir }}/g", capability: cap_kill=ep}
  - name: withdraws
    args: {path: "{{ dir }}/g", capability: cap_chown, state: absent}
  - name: no flags
    args: {path: "{{ dir }}/f", capability: cap_chown}
  - name: no file
    args: {path: "{{ dir }}/none", capability: cap_chown=ep}
    ignore: [result]
