- name: Make the folder
  ansible.builtin.file:
    path: "{{ etc }}/nginx"
    state: directory
    mode: "0755"

- name: Write the site, from the other hosts' variables
  ansible.builtin.template:
    src: shop.conf.j2
    dest: "{{ etc }}/nginx/shop.conf"
    mode: "0644"
  notify: Reload the proxy
