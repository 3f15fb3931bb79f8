given: >-
  mkdir -p s/app/bin d; echo a > s/app/a; echo b > s/app/bin/b; chmod 750 s/app/bin/b; ln -s a s/app/l; find s -exec touch -h -d 2020-01-01 {} +; mkdir -p $project/files; cd s; tar --sort=name -czf /tmp/a.tgz app; tar --sort=name -cJf $project/files/a.tar.xz app; tar --sort=name -cjf /tmp/a.bin app; rm -f /tmp/a.zip; zip -qy /tmp/a.zip app app/a app/bin app/bin/b; cd ..; rm -r s
ignore: [extract_results, diff]
cases:
  - name: a tar file of the host
    reads: true
    args: {src: /tmp/a.tgz, dest: "{{ dir }}/d", remote_src: true, list_files: true}
  - name: a tar file of the project
    args: {src: a.tar.xz, dest: "{{ dir }}/d", owner: ana, group: crew, mode: go-rx}
    ignore: [handler]
  - name: whatever its name
    args: {src: /tmp/a.bin, dest: "{{ dir }}/d/", copy: false}
    ignore: [handler]
  - name: strips a folder
    reads: true
    args: {src: /tmp/a.tgz, dest: "{{ dir }}/d", remote_src: true, extra_opts: [--strip-components=1], owner: ana}
  - name: excludes
    args: {src: /tmp/a.tgz, dest: "{{ dir }}/d", remote_src: true, exclude: [app/bin], list_files: true}
  - name: includes
    args: {src: /tmp/a.tgz, dest: "{{ dir }}/d", remote_src: true, include: [app/a], list_files: true}
  - name: creates
    args: {src: /tmp/a.tgz, dest: "{{ dir }}/d", remote_src: true, creates: "{{ dir }}/d/app/a"}
  - name: a zip file
    reads: true
    args: {src: /tmp/a.zip, dest: "{{ dir }}/d", remote_src: true, list_files: true}
  - name: a zip file for a user
    args: {src: /tmp/a.zip, dest: "{{ dir }}/d", remote_src: true, owner: ana, mode: "0750", exclude: [app/a]}
  - name: no folder
    args: {src: /tmp/a.tgz, dest: "{{ dir }}/none", remote_src: true}
  - name: no archive
    args: {src: /etc/passwd, dest: "{{ dir }}/d", remote_src: true}
  - name: no file
    args: {src: /tmp/none.tgz, dest: "{{ dir }}/d", remote_src: true}
  - name: mends a changed file
    reads: true
    given: mkdir s d; echo a > s/a; touch -d 2020-01-01 s/a; tar -C s -cf /tmp/b.tar a; echo changed > d/a
    args: {src: /tmp/b.tar, dest: "{{ dir }}/d", remote_src: true}
  - name: keeps a newer file
    given: mkdir s d; echo a > s/a; echo b > s/b; touch -d 2020-01-01 s/?; tar -C s -cf /tmp/b.tar a b; echo changed > d/a
    args: {src: /tmp/b.tar, dest: "{{ dir }}/d", remote_src: true, keep_newer: true}
    ignore: [again]
  - name: keeps owners and hard links
    reads: true
    given: mkdir s d; echo a > s/a; ln s/a s/b; chown ana s/a; tar -C s --sort=name -cf /tmp/b.tar .
    args: {src: /tmp/b.tar, dest: "{{ dir }}/d", remote_src: true}
    probe: stat -c %h d/a
  - name: a zip file over a user's folder
    given: mkdir -p s/e d/e; echo a > s/e/a; chown ana d/e; rm -f /tmp/b.zip; cd s; zip -qr /tmp/b.zip e
    args: {src: /tmp/b.zip, dest: "{{ dir }}/d", remote_src: true}
    ignore: [again]
  - name: as a user, with a folder that cannot be written
    given: mkdir -p s/e d; echo a > s/e/a; chmod 555 s/e; chown ana d; tar -C s -czf /tmp/c.tgz e
    args: {src: /tmp/c.tgz, dest: "{{ dir }}/d", remote_src: true}
    task: {become: true, become_user: ana}
    probe: ls /var/tmp | grep towline
