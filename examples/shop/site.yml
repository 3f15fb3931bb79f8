- name: Application servers
  hosts: app
  roles: [app]

- name: Load balancer
  hosts: proxy
  roles: [proxy]
