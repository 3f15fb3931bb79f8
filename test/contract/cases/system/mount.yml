reads: true
given: |
  while mountpoint -q /srv/mounts/on; do umount /srv/mounts/on; done; umount -q /srv/mounts/new/* || true
  rm -rf /srv/mounts /etc/fstab.*; mkdir -p /srv/mounts/on /srv/mounts/source
  printf '# table\nnone\t/srv/mounts/on\ttmpfs\tsize=1m 0 0\n/swap1 none swap sw 0 0' > /etc/fstab
  mount /srv/mounts/on
watch: [/etc/fstab*, /srv/mounts]
probe: findmnt -rno TARGET,OPTIONS | grep /srv/mounts | sed 's/,lowerdir.*//'
cases:
  - {
      name: only in fstab,
      args: { path: /srv/mounts/new, src: UUID=1, fstype: ext4, passno: 2, boot: false, state: present },
    }
  - { name: mounts, args: { path: /srv/mounts/new/a b, src: none, fstype: tmpfs, opts: size=2m, state: mounted } }
  - {
      name: binds,
      args: { path: /srv/mounts/new/b, src: /srv/mounts/source, fstype: none, opts: bind, state: mounted },
    }
  - { name: finds it, args: { name: /srv/mounts/on, src: none, fstype: tmpfs, opts: size=1m, state: mounted } }
  - {
      name: new options,
      args: { path: /srv/mounts/on, src: none, fstype: tmpfs, opts: "size=2m,noexec", state: mounted, backup: true },
    }
  - {
      name: a mount that fails,
      args: { path: /srv/mounts/new/c, src: none, fstype: nonsense, state: mounted },
      says: Error mounting,
    }
  - { name: another swap area, args: { path: none, src: /swap2, fstype: swap, opts: sw, state: present } }
  - { name: removes a swap area, args: { path: none, src: /swap1, fstype: swap, state: absent } }
  - { name: another table, args: { path: /x, src: a, fstype: ext4, state: present, fstab: "{{ dir }}/etc/fstab" } }
  - { name: removes, args: { path: /srv/mounts/on, state: absent } }
  - { name: removes only from fstab, args: { path: /srv/mounts/on, state: absent_from_fstab } }
  - { name: unmounts, args: { path: /srv/mounts/on, state: unmounted } }
  - { name: remounts, args: { path: /srv/mounts/on, state: remounted, opts: ro } }
  - { name: ephemeral, args: { path: /srv/mounts/new/d, src: none, fstype: tmpfs, opts: size=3m, state: ephemeral } }
  - { name: ephemeral over another, args: { path: /srv/mounts/on, src: other, fstype: tmpfs, state: ephemeral } }
  - {
      name: remounts with secret options,
      args: { path: /srv/mounts/on, state: remounted, opts: "noexec,size=5m", opts_no_log: true },
    }
