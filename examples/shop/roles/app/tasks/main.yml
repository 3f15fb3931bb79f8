- name: Make the folders
  ansible.builtin.file:
    path: "{{ etc }}/shop/{{ item }}"
    state: directory
    mode: "0755"
  loop: [conf.d, uploads]

- name: Write the settings
  ansible.builtin.template:
    src: shop.ini.j2
    dest: "{{ etc }}/shop/conf.d/shop.ini"
    mode: "0644"
  notify: Restart the shop

- name: Set the log level
  ansible.builtin.lineinfile:
    path: "{{ etc }}/shop/environment"
    regexp: ^LOG_LEVEL=
    line: LOG_LEVEL=info
    create: true
    mode: "0644"
  notify: Restart the shop
