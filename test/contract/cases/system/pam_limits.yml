reads: true
given: |
  printf '# limits\n*  soft  nofile  1024\n@crew hard core unlimited\n# End of file\n' > f
cases:
  - {
      name: adds,
      args: { dest: "{{ dir }}/f", domain: ana, limit_type: "-", limit_item: nice, value: -5, comment: quick },
    }
  - { name: finds it, args: { dest: "{{ dir }}/f", domain: "*", limit_type: soft, limit_item: nofile, value: 1024 } }
  - {
      name: changes,
      args:
        {
          dest: "{{ dir }}/f",
          domain: "*",
          limit_type: soft,
          limit_item: nofile,
          value: 64,
          comment: fewer,
          backup: true,
        },
    }
  - {
      name: keeps the higher,
      args: { dest: "{{ dir }}/f", domain: "@crew", limit_type: hard, limit_item: core, value: 5, use_max: true },
    }
  - {
      name: takes the lower,
      args: { dest: "{{ dir }}/f", domain: "@crew", limit_type: hard, limit_item: core, value: 5, use_min: true },
    }
  - {
      name: a new file,
      args: { dest: "{{ dir }}/new", domain: ana, limit_type: hard, limit_item: nproc, value: infinity },
    }
  - { name: no number, args: { dest: "{{ dir }}/f", domain: ana, limit_type: hard, limit_item: nproc, value: many } }
