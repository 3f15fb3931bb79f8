cases:
  - name: a file
    args: {path: "{{ dir }}", suffix: .x}
  - name: a folder
    args: {path: "{{ dir }}", state: directory}
  - name: no such folder
    args: {path: "{{ dir }}/none"}
