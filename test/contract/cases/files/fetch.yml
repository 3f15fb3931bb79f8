reads: true
given: echo x > f
cases:
  - name: under the host's name
    args: {src: "{{ dir }}/f", dest: "{{ dir }}/out"}
  - name: flat
    args: {src: "{{ dir }}/f", dest: "{{ dir }}/out/g", flat: true}
  - name: flat into a folder
    args: {src: "{{ dir }}/f", dest: "{{ dir }}/out/", flat: true}
  - name: no file
    args: {src: "{{ dir }}/none", dest: "{{ dir }}/out"}
  - name: no file and no matter
    args: {src: "{{ dir }}/none", dest: "{{ dir }}/out", fail_on_missing: false}
    ignore: [msg]
