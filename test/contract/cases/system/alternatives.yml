reads: true
given: |
  for name in tool new; do update-alternatives --remove-all $name || true; done
  touch a b c a.1 c.1
  update-alternatives --install $dir/tool tool $dir/a 20 --slave $dir/tool.1 tool.1 $dir/a.1
  update-alternatives --install $dir/tool tool $dir/b 10
probe: update-alternatives --query tool; update-alternatives --query new
cases:
  - { name: selects, args: { name: tool, path: "{{ dir }}/b" } }
  - { name: finds it, args: { name: tool, path: "{{ dir }}/a" } }
  - { name: a new name, args: { name: new, path: "{{ dir }}/c", link: "{{ dir }}/new" } }
  - { name: a new name without a link, args: { name: new, path: "{{ dir }}/c" }, ignore: [result] }
  - { name: registers, args: { name: tool, path: "{{ dir }}/c", priority: 5, state: present } }
  - { name: a new priority, args: { name: tool, path: "{{ dir }}/b", priority: 30, state: auto } }
  - name: followers
    args:
      {
        name: tool,
        path: "{{ dir }}/c",
        subcommands: [{ name: tool.1, link: "{{ dir }}/tool.1", path: "{{ dir }}/c.1" }],
      }
  - name: back to automatic
    given: touch a b; update-alternatives --remove-all tool || true; update-alternatives --install $dir/tool tool $dir/a 20; update-alternatives --set tool $dir/a
    probe: update-alternatives --query tool
    args: { name: tool, path: "{{ dir }}/a", state: auto }
  - { name: removes, args: { name: tool, path: "{{ dir }}/a", state: absent } }
  - { name: no such program, args: { name: tool, path: "{{ dir }}/none" }, says: does not exist }
