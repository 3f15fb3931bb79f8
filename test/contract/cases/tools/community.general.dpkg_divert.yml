reads: true
given: echo one > f; dpkg-divert --no-rename --remove $dir/f
probe: dpkg-divert --list "$dir/*"
cases:
  - name: diverts
    args: {path: '{{ dir }}/f'}
  - name: diverts and renames for a package
    args: {path: '{{ dir }}/f', divert: '{{ dir }}/f.orig', holder: mine, rename: true}
  - name: moves a diversion
    given: echo one > f; dpkg-divert --no-rename --remove $dir/f; dpkg-divert --local --rename --add $dir/f
    args: {path: '{{ dir }}/f', divert: '{{ dir }}/f.orig', rename: true}
  - name: does not overwrite
    says: would overwrite
    ignore: [result]
    given: echo one > f; dpkg-divert --no-rename --remove $dir/f; dpkg-divert --local --rename --add $dir/f; echo two > f
    args: {path: '{{ dir }}/f', state: absent, rename: true}
  - name: overwrites by force
    given: echo one > f; dpkg-divert --no-rename --remove $dir/f; dpkg-divert --local --rename --add $dir/f; echo two > f
    args: {path: '{{ dir }}/f', state: absent, rename: true, force: true}
