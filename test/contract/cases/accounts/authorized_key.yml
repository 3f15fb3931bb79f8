reads: true
given: |
  afresh; mkdir /home/ana/.ssh; cat > /home/ana/.ssh/authorized_keys <<END
  # hers
  no-pty,from="10.0.0.1,10.0.0.2" ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f old laptop

  ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f
  END
watch: [/home]
cases:
  - name: the first key
    given: afresh
    args: { user: ana, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f new }
  - {
      name: adds,
      args: { user: ana, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f new },
    }
  - {
      name: finds it,
      args: { user: ana, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f },
    }
  - name: finds options in another order
    args:
      user: ana
      key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f old laptop
      key_options: from="10.0.0.1,10.0.0.2",no-pty
  - {
      name: drops options,
      args:
        { user: ana, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f old laptop },
    }
  - {
      name: sets options and a comment,
      args:
        {
          user: ana,
          key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f,
          key_options: 'command="echo a, b",restrict',
          comment: é b,
        },
    }
  - {
      name: removes,
      args:
        {
          user: ana,
          key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f old laptop,
          state: absent,
        },
    }
  - {
      name: removes none,
      args:
        {
          user: ana,
          key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f new,
          state: absent,
        },
    }
  - name: exclusive
    args:
      user: ana
      exclusive: true
      key: |
        # two of them
        ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f new
        ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f
  - {
      name: another path,
      args:
        {
          user: ana,
          key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f new,
          path: "{{ dir }}/keys/ana",
          manage_dir: false,
        },
    }
  - name: from a file
    given: afresh; echo 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f new' > key
    args: { user: ana, key: "file://{{ dir }}/key" }
  - name: through a link
    given: afresh; mkdir d; touch d/real; ln -s d/real link
    args:
      {
        user: ana,
        key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f new,
        path: "{{ dir }}/link",
        follow: true,
        manage_dir: false,
      }
  - name: in place of a link
    given: afresh; mkdir d; install -m 600 -o ana -g ana /dev/null d/real; ln -s d/real link
    args:
      {
        user: ana,
        key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f new,
        path: "{{ dir }}/link",
        manage_dir: false,
      }
  - { name: no key, args: { user: ana, key: hello there }, says: invalid key specified }
  - {
      name: no user,
      args: { user: bo, key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f new },
      says: Failed to lookup user bo,
    }
  - name: from a web server
    given: &served |
      afresh; mkdir -p /srv/keys
      echo 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAIBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f' > /srv/keys/ana.keys
      systemctl is-active -q keys || systemd-run -qu keys python3 -m http.server -b 127.0.0.1 -d /srv/keys 8000
      curl -s --retry 20 --retry-delay 1 --retry-connrefused 127.0.0.1:8000
    args: { user: ana, key: "http://127.0.0.1:8000/ana.keys", exclusive: true }
  - name: a web server without them
    given: *served
    args: { user: ana, key: "http://127.0.0.1:8000/bo.keys", exclusive: true }
    says: Error getting key from
  - name: a key from a lookup that found nothing
    args: { user: ana, key: "{{ lookup('file', '/nonesuch', errors='ignore') }}" }
