reads: true
given: echo old > f; mkdir d
project:
  files/one.txt: "one\n"
  files/run.sh: "#!/bin/sh\n"
  files/tree/a: "a\n"
  files/tree/sub/b: "b\n"
  files/tree/.hidden: "h\n"
cases:
  - name: content
    args: {content: "x\n", dest: "{{ dir }}/n"}
  - name: empty content
    args: {content: "", dest: "{{ dir }}/n", mode: 0600}
  - name: a dict as content
    args: {content: {b: [1, 2.0, true], a: é}, dest: "{{ dir }}/n"}
  - name: a number as content
    args: {content: 5, dest: "{{ dir }}/n"}
  - name: replaces and backs up
    given: echo old > f; chmod 640 f
    args: {content: "new\n", dest: "{{ dir }}/f", backup: true}
  - name: keeps the owner
    given: "echo old > f; chown ana:crew f"
    args: {content: new, dest: "{{ dir }}/f"}
  - name: only the mode
    args: {content: "old\n", dest: "{{ dir }}/f", mode: "0600"}
  - name: not by force
    args: {content: new, dest: "{{ dir }}/f", force: false, mode: "0600"}
  - name: content into a folder
    args: {content: x, dest: "{{ dir }}/d"}
  - name: no folder
    args: {content: x, dest: "{{ dir }}/none/n"}
    says: does not exist
  - name: neither src nor content
    args: {dest: "{{ dir }}/n"}
  - name: a file
    args: {src: one.txt, dest: "{{ dir }}/n"}
  - name: a file into a folder
    args: {src: one.txt, dest: "{{ dir }}/d"}
  - name: a file into new folders
    args: {src: one.txt, dest: "{{ dir }}/x/y/", directory_mode: "0750", mode: "0600"}
  - name: no such file
    args: {src: none.txt, dest: "{{ dir }}/n"}
  - name: preserves a mode
    args: {src: run.sh, dest: "{{ dir }}/n", mode: preserve}
  - name: does not preserve a mode
    args: {src: run.sh, dest: "{{ dir }}/n"}
  - name: a wrong checksum
    args: {src: one.txt, dest: "{{ dir }}/n", checksum: abc}
    ignore: [result]
  - name: replaces a link
    given: echo one > f; ln -s f l
    args: {src: one.txt, dest: "{{ dir }}/l"}
    ignore: [diff]
  - name: follows a link
    given: echo old > f; ln -s f l
    args: {src: one.txt, dest: "{{ dir }}/l", follow: true}
  - name: validates
    args: {content: ok, dest: "{{ dir }}/f", validate: "grep -q ok %s"}
  - name: refused by validate
    args: {content: bad, dest: "{{ dir }}/f", validate: "grep -q ok %s", backup: true}
    says: failed to validate
  - name: a folder
    args: {src: tree, dest: "{{ dir }}/d"}
    ignore: [diff]
  - name: what a folder holds
    args: {src: tree/, dest: "{{ dir }}/n", mode: "0640", directory_mode: "0750"}
    ignore: [diff]
  - name: a folder for a user
    args: {src: tree/, dest: "{{ dir }}/d", owner: ana, group: crew}
    ignore: [diff]
  - name: a folder over folders
    given: mkdir -p d/sub; echo z > d/z
    args: {src: tree/, dest: "{{ dir }}/d", directory_mode: "0700"}
    ignore: [diff]
  - name: links and empty folders, followed
    given: mkdir -p s/empty s/e; echo x > s/e/f; ln -s e/f s/l; ln -s e s/m; ln -s none s/broken
    args: {src: "{{ dir }}/s/", dest: "{{ dir }}/n", directory_mode: "0750"}
    ignore: [diff]
  - name: links, kept
    given: mkdir -p s/e; echo x > s/e/f; ln -s e/f s/l; ln -s e s/m
    args: {src: "{{ dir }}/s", dest: "{{ dir }}/n", local_follow: false}
    ignore: [diff, result]
  - name: a file of the host
    args: {src: "{{ dir }}/f", dest: "{{ dir }}/d/", remote_src: true}
  - name: a mode of the host
    given: echo x > f; chmod 750 f
    args: {src: "{{ dir }}/f", dest: "{{ dir }}/n", remote_src: true, mode: preserve}
  - name: a file of the host over another
    given: echo x > f; echo y > g; chmod 750 f
    args: {src: "{{ dir }}/f", dest: "{{ dir }}/g", remote_src: true}
  - name: a file of the host with no mode
    given: echo x > f; chmod 750 f
    args: {src: "{{ dir }}/f", dest: "{{ dir }}/g", remote_src: true}
  - name: no file of the host
    args: {src: "{{ dir }}/none", dest: "{{ dir }}/n", remote_src: true}
    says: not found
  - name: a folder of the host
    given: mkdir -p s/e s/empty; echo x > s/e/f; chmod 700 s/e/f s/e; ln -s e/f s/l
    args: {src: "{{ dir }}/s", dest: "{{ dir }}/n", remote_src: true}
  - name: what a folder of the host holds
    given: mkdir -p s/e d; echo x > s/e/f; echo newer > s/g; echo old > d/g; echo z > d/z; chmod 700 s/e/f
    args: {src: "{{ dir }}/s/", dest: "{{ dir }}/d", remote_src: true, owner: ana}
  - name: a folder of the host with a mode
    given: mkdir -p s/e; echo x > s/e/f
    args: {src: "{{ dir }}/s/", dest: "{{ dir }}/n", remote_src: true, mode: "0750"}
  - name: what only root can read, as a user
    given: mkdir -p -m 700 s; mkdir s/e d; echo x > s/e/f; echo y > s/g; chown ana d
    args: {src: "{{ dir }}/s/", dest: "{{ dir }}/d"}
    task: {become: true, become_user: ana}
    ignore: [diff]
  - name: in place
    given: umount /mnt/bound 2>/dev/null || true; echo old > f; touch /mnt/bound; mount --bind f /mnt/bound
    args: {content: new, dest: /mnt/bound, unsafe_writes: true}
  - name: a boolean as content
    args: {content: true, dest: '{{ dir }}/n'}
  - name: JSON text as content
    args: {content: '{"a":   1}', dest: '{{ dir }}/n'}
  - name: content and an empty src
    args: {src: '', content: a, dest: '{{ dir }}/n'}
  - name: content with remote_src
    args: {content: a, dest: '{{ dir }}/n', remote_src: true}
  - name: content with mode preserve
    args: {content: a, dest: '{{ dir }}/n', mode: preserve}
  - name: a link with the same content
    given: echo one > f; ln -s f l
    args: {src: one.txt, dest: '{{ dir }}/l'}
    ignore: [diff]
  - name: not by force over a broken link
    given: ln -s none l
    args: {src: one.txt, dest: '{{ dir }}/l', force: false}
    ignore: [diff]
  - name: not by force from the host
    given: echo a > f; echo b > g
    args: {src: '{{ dir }}/f', dest: '{{ dir }}/g', force: false, remote_src: true}
  - name: into a link to a folder
    given: mkdir d; ln -s d l
    args: {src: one.txt, dest: '{{ dir }}/l'}
    ignore: [diff]
  - name: a folder of one file
    args: {src: tree/sub/, dest: '{{ dir }}/n'}
  - name: a folder of one file by name
    args: {src: tree/sub, dest: '{{ dir }}/d'}
  - name: a folder with a dot
    args: {src: tree/., dest: '{{ dir }}/d'}
    ignore: [diff]
  - name: a folder for a user over folders
    given: mkdir -p d/sub
    args: {src: tree/, dest: '{{ dir }}/d', owner: ana}
    ignore: [diff]
  - name: a folder over an empty one
    given: mkdir -p s/e d/e; touch s/f
    args: {src: '{{ dir }}/s/', dest: '{{ dir }}/d', owner: ana, directory_mode: '0700'}
    ignore: [diff, result]
  - name: a folder with modes preserved
    given: mkdir -p s/e; touch s/e/f s/g; chmod 700 s/e s/e/f
    args: {src: '{{ dir }}/s/', dest: '{{ dir }}/d', mode: preserve}
    ignore: [diff]
  - name: a folder of the host with a folder mode
    given: mkdir -p s/e d; touch s/e/f
    args: {src: '{{ dir }}/s', dest: '{{ dir }}/d', remote_src: true, directory_mode: '0700', mode: '0750'}
  - name: a hard link is parted
    given: echo a > f; ln f g
    args: {content: b, dest: '{{ dir }}/f'}
  - name: in a set-group-ID folder
    given: mkdir d; chgrp crew d; chmod 2775 d
    args: {content: b, dest: '{{ dir }}/d/n'}
  - name: binary
    given: printf 'a\0b' > f
    args: {src: '{{ dir }}/f', dest: '{{ dir }}/n'}
  - name: large
    given: seq 400000 > f
    args: {src: '{{ dir }}/f', dest: '{{ dir }}/n'}
  - name: an unknown owner
    args: {content: a, dest: '{{ dir }}/n', owner: nobody-here}
    says: failed to look up user
    ignore: [state, result, diff]
  - name: a file of the host over a user's
    given: 'echo x > f; echo y > g; chmod 600 g; chown ana:crew g'
    args: {src: '{{ dir }}/f', dest: '{{ dir }}/g', remote_src: true}
  - name: a user's file of the host
    given: 'echo x > f; echo y > g; chown ana:crew f'
    args: {src: '{{ dir }}/f', dest: '{{ dir }}/g', remote_src: true}
  - name: a folder of the host over other modes
    given: mkdir s d; echo xx > s/f; echo y > d/f; chmod 700 s/f
    args: {src: '{{ dir }}/s/', dest: '{{ dir }}/d', remote_src: true}
  - name: takes a boolean for directory_mode
    given: echo one > from
    args: {src: '{{ dir }}/from', dest: '{{ dir }}/to', remote_src: true, directory_mode: true}
