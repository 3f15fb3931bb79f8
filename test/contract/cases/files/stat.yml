reads: true
given: echo x > f; chmod 4754 f; mkdir d; ln -s f l; ln -s none broken
ignore: [stat.version, stat.attr_flags, stat.attributes, stat.blocks, stat.block_size]
cases:
  - name: a file
    args: {path: "{{ dir }}/f"}
  - name: a folder
    args: {path: "{{ dir }}/d"}
  - name: a link
    args: {path: "{{ dir }}/l"}
  - name: a link followed
    args: {path: "{{ dir }}/l", follow: true, checksum_algorithm: sha256}
  - name: a broken link
    args: {path: "{{ dir }}/broken"}
  - name: a broken link followed
    args: {path: "{{ dir }}/broken", follow: true}
  - name: nothing
    args: {path: "{{ dir }}/none"}
  - name: below a file
    args: {path: "{{ dir }}/f/none"}
  - name: a device
    args: {path: /dev/null, get_mime: false, get_attributes: false}
  - name: no extras
    args: {path: "{{ dir }}/f", get_checksum: false, get_mime: false, get_attributes: false}
  - name: an unknown owner
    given: "touch f; chown 4321:4321 f"
    args: {path: "{{ dir }}/f"}
  - name: what a user may not read
    given: echo x > f; chmod 600 f
    args: {path: "{{ dir }}/f", get_mime: false}
    task: {become: true, become_user: ana}
