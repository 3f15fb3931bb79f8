given: mkdir d; touch f d/g; setfacl -m g:crew:r f
probe: getfacl -R d f
cases:
  - name: tells
    args: {path: "{{ dir }}/f"}
  - name: grants
    args: {path: "{{ dir }}/f", etype: user, entity: ana, permissions: rw, state: present}
    ignore: [msg]
  - name: grants by entry
    args: {path: "{{ dir }}/d", entry: "default:user:ana:rwx", state: present}
  - name: grants throughout
    args: {path: "{{ dir }}/d", etype: group, entity: crew, permissions: rX, recursive: true, state: present}
  - name: a default
    args: {path: "{{ dir }}/d", etype: other, permissions: r, default: true, state: present}
  - name: keeps the mask
    args: {path: "{{ dir }}/f", entry: "user:ana:rwx", recalculate_mask: no_mask, state: present}
  - name: withdraws
    args: {path: "{{ dir }}/f", etype: group, entity: crew, state: absent}
  - name: no file
    args: {path: "{{ dir }}/none"}
  - name: no such user
    args: {path: "{{ dir }}/f", entry: "user:nobody-here:r", state: present}
    ignore: [result]
