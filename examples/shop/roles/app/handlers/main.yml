# On a real host this would be a service task.
- name: Restart the shop
  ansible.builtin.file:
    path: "{{ etc }}/shop/restarted"
    state: touch
    mode: "0644"
