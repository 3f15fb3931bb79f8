probe: cd /srv/contract/git 2>/dev/null && { git log --format='%H %s'; git symbolic-ref -q HEAD; git remote -v; cat file app/file; } 2>/dev/null
given: rm -rf ../git*
cases:
  - { name: clones, args: { repo: &app /srv/git/app, dest: &dest /srv/contract/git } }
  - { name: a branch, args: { repo: *app, dest: *dest, version: side, remote: up } }
  - { name: an annotated tag, args: { repo: *app, dest: *dest, version: v2 } }
  - { name: a short commit id, args: { repo: *app, dest: *dest, version: "a5121952" }, ignore: [diff] }
  - { name: shallow, args: { repo: *app, dest: *dest, version: side, depth: 1 } }
  # Ansible checks the fetched branch out, and its second run then fails to fetch into it.
  - { name: a refspec, probe: cat ../git/file, args: { repo: *app, dest: *dest, version: review, refspec: "+refs/review/1:refs/heads/review" }, ignore: [diff, again] }
  - { name: no such version, args: { repo: *app, dest: *dest, version: none }, says: Failed to checkout, ignore: [result] }
  - { name: no such repository, args: { repo: /srv/git/none, dest: *dest }, ignore: [result] }
  - name: updates
    given: &behind rm -rf ../git*; git clone -q file:///srv/git/app ../git; git -C ../git reset -q --hard v1; git -C ../git update-ref refs/remotes/origin/main v1
    args: { repo: *app, dest: *dest }
  - { name: moves to a commit, given: *behind, args: { repo: *app, dest: *dest, version: a5121952e2261e452efb9ae6d6babbee4d51158e } }
  - { name: moves a shallow clone to a tag, given: "rm -rf ../git*; git clone -q --depth 1 file:///srv/git/app ../git", args: { repo: *app, dest: *dest, version: v1, depth: 1 } }
  - { name: does not update, given: *behind, args: { repo: *app, dest: *dest, update: false } }
  - name: keeps local changes
    given: &edited rm -rf ../git*; git clone -q file:///srv/git/app ../git; echo mine >../git/file
    args: { repo: *app, dest: *dest }
    says: Local modifications exist
  - { name: discards local changes, given: *edited, args: { repo: *app, dest: *dest, force: true } }
  - { name: another address, given: *behind, args: { repo: /srv/www/app.git, dest: *dest, version: v1 } }
  - { name: only looks, args: { repo: *app, clone: false, update: false } }
  - { name: bare, args: { repo: *app, dest: *dest, bare: true } }
  - { name: submodules, args: { repo: /srv/git/outer, dest: *dest } }
  - { name: an archive, args: { repo: *app, dest: *dest, archive: "{{ dir }}/a.tar", archive_prefix: app/ } }
  - { name: a separate git folder, probe: echo $(cat ../git/.git), given: *behind, args: { repo: *app, dest: *dest, version: v1, separate_git_dir: /srv/contract/git.d } }
  - { name: umask, probe: stat -c %a ../git/file, args: { repo: *app, dest: *dest, umask: "077" } }
  - { name: a login, probe: cat ../git/file, args: { repo: "http://ana:s3cret@localhost:8080/private/app.git", dest: *dest } }
  - { name: not signed, args: { repo: *app, dest: *dest, verify_commit: true }, says: Failed to verify }
  - { name: signed, probe: cat ../git/file, args: { repo: /srv/git/signed, dest: *dest, verify_commit: true }, ignore: [after] }
  - { name: signed by another, probe: "", args: { repo: /srv/git/signed, dest: *dest, verify_commit: true, gpg_allowlist: [9E3EDBC9F72A1FC4973632FA2BA4E549AE279FBC] }, says: gpg_allowlist, ignore: [result] }
  - name: an update fetches other branches too
    given: rm -rf ../git*; git clone -q file:///srv/git/app ../git; git -C ../git update-ref -d refs/remotes/origin/side
    probe: cd ../git; git branch -r; ls .git/*HEAD
    args: { repo: *app, dest: *dest }
