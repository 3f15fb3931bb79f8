reads: true
given: |
  cat > hosts <<END
  # known
  a.test,10.0.0.1 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f
  [b.test]:2222 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f b
  END
cases:
  - name: creates
    args:
      {
        path: "{{ dir }}/new",
        name: c.test,
        key: c.test ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f,
      }
  - {
      name: adds,
      args:
        {
          path: "{{ dir }}/hosts",
          name: C.test,
          key: c.test ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f,
        },
    }
  - name: finds it
    args:
      {
        path: "{{ dir }}/hosts",
        name: "[b.test]:2222",
        key: "[b.test]:2222 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f",
      }
  - name: replaces
    args:
      {
        path: "{{ dir }}/hosts",
        name: a.test,
        key: a.test ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f,
      }
  - name: adds an authority
    args:
      {
        path: "{{ dir }}/hosts",
        name: c.test,
        key: "@cert-authority *.test ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f",
      }
  - name: hashes
    args:
      {
        path: "{{ dir }}/new",
        name: c.test,
        key: c.test ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f,
        hash_host: true,
      }
    contents: false
    probe: ssh-keygen -F c.test -f new | sed 's/^|1|[^ ]*/HASH/'
    ignore: [diff, key]
  - {
      name: removes a key,
      args:
        {
          path: "{{ dir }}/hosts",
          name: "[b.test]:2222",
          key: "[b.test]:2222 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f",
          state: absent,
        },
    }
  - { name: removes a host, args: { path: "{{ dir }}/hosts", name: 10.0.0.1, state: absent }, ignore: [diff] }
  - { name: removes none, args: { path: "{{ dir }}/hosts", name: c.test, state: absent } }
  - {
      name: the key of another host,
      args:
        {
          path: "{{ dir }}/hosts",
          name: a.test,
          key: c.test ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f,
        },
    }
  - name: the file at home
    given: mkdir .ssh
    args: { name: c.test, key: c.test ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f }
    task: { environment: { HOME: "{{ dir }}" } }
