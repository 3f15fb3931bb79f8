# On a real host this would be a service task.
- name: Reload the proxy
  ansible.builtin.file:
    path: "{{ etc }}/nginx/reloaded"
    state: touch
    mode: "0644"
