reads: true
given: echo x > f; mkdir d; echo y > d/g; ln -s f l
cases:
  - name: makes folders
    args: {path: "{{ dir }}/a/b/c", state: directory, mode: 0750}
  - name: makes a folder for a user
    args: {path: "{{ dir }}/a/", state: directory, owner: ana, group: 1600, mode: "2775"}
  - name: a folder that is there
    args: {path: "{{ dir }}/d", state: directory}
  - name: a link to a folder will do
    given: mkdir d; ln -s d l
    args: {path: "{{ dir }}/l", state: directory, mode: "0700"}
  - name: a file is no folder
    args: {path: "{{ dir }}/f", state: directory}
  - name: recurses
    args: {path: "{{ dir }}/d", state: directory, recurse: true, mode: "u=rwX,g=rX,o="}
  - name: recurses with no state
    args: {path: "{{ dir }}/d", recurse: true, owner: ana}
  - name: recurses through links
    given: mkdir d e; echo x > e/f; ln -s ../e d/l
    args: {path: "{{ dir }}/d", recurse: true, mode: o-rx}
  - name: recurses past links
    given: mkdir d e; ln -s ../e d/l
    args: {path: "{{ dir }}/d", recurse: true, follow: false, owner: ana}
  - name: recurse needs a folder
    args: {path: "{{ dir }}/f", state: file, recurse: true}
  - name: sets a mode
    args: {path: "{{ dir }}/f", mode: "600"}
  - name: a decimal mode
    args: {path: "{{ dir }}/f", mode: 644}
  - name: a symbolic mode
    args: {path: "{{ dir }}/f", mode: "u+xs,g=u,o-r"}
  - name: a mode for nobody in particular
    args: {path: "{{ dir }}/f", mode: +wx}
  - name: a sticky folder
    args: {path: "{{ dir }}/d", mode: "a+rwxt"}
  - name: a bad mode
    args: {path: "{{ dir }}/f", mode: rwx}
    says: mode must be in octal or symbolic form
  - name: an unknown owner
    args: {path: "{{ dir }}/f", owner: nobody-here}
    says: failed to look up user
  - name: owner and set-user-ID
    given: touch f; chmod 4755 f
    args: {path: "{{ dir }}/f", owner: ana, mode: "4755"}
    ignore: [diff]
  - name: no file
    args: {path: "{{ dir }}/none", mode: "0600"}
    says: "is absent, cannot continue"
  - name: a folder is no file
    args: {path: "{{ dir }}/d", state: file}
  - name: follows a link
    args: {path: "{{ dir }}/l", mode: "0600"}
  - name: owns a link itself
    args: {path: "{{ dir }}/l", owner: ana, follow: false, state: link}
  - name: removes a file
    args: {path: "{{ dir }}/f", state: absent}
  - name: removes a folder
    given: mkdir -p d/e; touch d/e/f; ln -s /etc d/l
    args: {path: "{{ dir }}/d", state: absent}
    ignore: [diff]
  - name: removes a small folder
    args: {path: "{{ dir }}/d/", state: absent}
  - name: removes a link only
    args: {name: "{{ dir }}/l", state: absent}
  - name: removes nothing
    args: {path: "{{ dir }}/f/none", state: absent}
  - name: links
    args: {src: "{{ dir }}/f", dest: "{{ dir }}/n", state: link}
  - name: links and sets the target
    args: {src: f, dest: "{{ dir }}/n", state: link, mode: "0600"}
  - name: relinks
    args: {src: d, dest: "{{ dir }}/l", state: link}
  - name: links to nothing
    args: {src: none, dest: "{{ dir }}/n", state: link}
    says: src file does not exist
  - name: links to nothing by force
    args: {src: none, dest: "{{ dir }}/n", state: link, force: true, mode: "0600"}
  - name: keeps a file from a link
    args: {src: d, dest: "{{ dir }}/f", state: link}
    says: refusing to convert
  - name: replaces a file by force
    args: {src: d, dest: "{{ dir }}/f", state: link, force: true}
  - name: replaces an empty folder by force
    given: mkdir d; touch f
    args: {src: f, dest: "{{ dir }}/d", state: link, force: true}
  - name: keeps a full folder
    args: {src: f, dest: "{{ dir }}/d", state: link, force: true}
  - name: src without a link
    args: {src: f, dest: "{{ dir }}/n", state: touch}
  - name: hard links
    args: {src: "{{ dir }}/f", dest: "{{ dir }}/n", state: hard}
  - name: hard links over a file
    args: {src: "{{ dir }}/f", dest: "{{ dir }}/d/g", state: hard}
  - name: hard links by force
    args: {src: "{{ dir }}/f", dest: "{{ dir }}/d/g", state: hard, force: true}
  - name: touches
    args: {path: "{{ dir }}/n", state: touch, mode: "0600"}
    ignore: [diff]
  - name: touches a file
    given: touch -d 2020-01-01 f
    args: {path: "{{ dir }}/f", state: touch}
    probe: find f -mmin -5
    ignore: [diff]
  - name: touches once
    args: {path: "{{ dir }}/n", state: touch, access_time: preserve, modification_time: preserve}
  - name: sets times
    args: {path: "{{ dir }}/f", modification_time: "202001020304.05"}
    probe: stat -c %y f
    ignore: [diff]
  - name: sets times in a format
    args: {path: "{{ dir }}/n", state: touch, modification_time: "2020-01-02", modification_time_format: "%Y-%m-%d", access_time: preserve}
    probe: stat -c %y n
    ignore: [diff]
  - name: sets a flag
    reads: false
    args: {path: "{{ dir }}/f", attributes: +d}
    probe: lsattr f | tr -d e-
    ignore: [diff, again]
  - name: as a user
    given: chown ana .
    args: {path: "{{ dir }}/n", state: directory}
    task: {become: true, become_user: ana}
  - name: an empty owner
    args: {path: '{{ dir }}/f', owner: '', group: ''}
  - name: an empty mode
    args: {path: '{{ dir }}/f', mode: ''}
  - name: a null mode
    args: {path: '{{ dir }}/f', mode: null, owner: null}
  - name: a mode with a blank
    args: {path: '{{ dir }}/f', mode: 'u=rw, g=r'}
  - name: a mode with leading zeros
    args: {path: '{{ dir }}/d', mode: '00750'}
  - name: equals on a set-group-ID folder
    given: mkdir d; chmod 2775 d
    args: {path: '{{ dir }}/d', mode: 'u=rwx,g=rx,o='}
  - name: a folder in a set-group-ID folder
    given: mkdir d; chmod 2775 d
    args: {path: '{{ dir }}/d/e', state: directory, mode: '0755'}
  - name: a capital X after a removal
    given: touch f; chmod 755 f
    args: {path: '{{ dir }}/f', mode: 'a-x,a+X'}
    ignore: [again]
  - name: a capital X after equals
    given: touch f; chmod 700 f
    args: {path: '{{ dir }}/f', mode: 'u=rw,go=rX'}
  - name: links inside a folder
    args: {src: '{{ dir }}/f', dest: '{{ dir }}/d/', state: link}
  - name: links over a folder
    args: {src: '{{ dir }}/f', dest: '{{ dir }}/d', state: link}
  - name: links in no folder
    args: {src: '{{ dir }}/f', dest: '{{ dir }}/none/n', state: link}
  - name: links for a user
    args: {src: '{{ dir }}/f', dest: '{{ dir }}/n', state: link, owner: ana}
  - name: a link with no src
    args: {path: '{{ dir }}/l', state: link}
  - name: a link that is there and leads nowhere
    given: ln -s none l
    args: {src: none, path: '{{ dir }}/l', state: link}
  - name: a link as a file
    args: {path: '{{ dir }}/l', state: file, mode: '0600'}
  - name: a link as a file not followed
    args: {path: '{{ dir }}/l', state: file, follow: false}
  - name: a folder through a broken link
    given: ln -s none l
    args: {path: '{{ dir }}/l', state: directory}
  - name: removes an empty path
    args: {path: '', state: absent}
  - name: touches in no folder
    args: {path: '{{ dir }}/none/n', state: touch}
  - name: a relative folder
    args: {path: ../case/a/b, state: directory}
  - name: a socket's or pipe's mode
    given: mkfifo p
    args: {path: '{{ dir }}/p', mode: '0600'}
  - name: SELinux on a host without it
    args: {path: '{{ dir }}/f', setype: etc_t}
