reads: true
given: |
  cat > app <<END
  #%PAM-1.0

  # the usual
  auth	required	pam_env.so
  auth  [success=1 default=ignore]  pam_unix.so nullok  retry=3
  @include common-account
  -session optional pam_systemd.so
  END
contents: false
probe: sed 's/\(Updated by Ansible - \)[-0-9T:.]*$/\1TIME/' app
cases:
  - name: a new control
    args:
      { path: "{{ dir }}", name: app, type: auth, control: required, module_path: pam_env.so, new_control: optional }
  - name: new arguments
    args:
      {
        path: "{{ dir }}",
        name: app,
        type: auth,
        control: "[success=1 default=ignore]",
        module_path: pam_unix.so,
        module_arguments: audit deny=2,
        backup: true,
      }
  - {
      name: adds arguments,
      args:
        {
          path: "{{ dir }}",
          name: app,
          type: auth,
          control: "[success=1 default=ignore]",
          module_path: pam_unix.so,
          state: args_present,
          module_arguments: [retry=5, audit, nullok],
        },
    }
  - {
      name: has its arguments,
      args:
        {
          path: "{{ dir }}",
          name: app,
          type: auth,
          control: "[success=1 default=ignore]",
          module_path: pam_unix.so,
          state: args_present,
          module_arguments: nullok,
        },
    }
  - {
      name: removes arguments,
      args:
        {
          path: "{{ dir }}",
          name: app,
          type: auth,
          control: "[success=1 default=ignore]",
          module_path: pam_unix.so,
          state: args_absent,
          module_arguments: nullok,
        },
    }
  - {
      name: before,
      args:
        {
          path: "{{ dir }}",
          name: app,
          type: auth,
          control: "[success=1 default=ignore]",
          module_path: pam_unix.so,
          state: before,
          new_type: auth,
          new_control: required,
          new_module_path: pam_faillock.so,
          module_arguments: preauth,
        },
    }
  - {
      name: is already before,
      args:
        {
          path: "{{ dir }}",
          name: app,
          type: auth,
          control: "[success=1 default=ignore]",
          module_path: pam_unix.so,
          state: before,
          new_type: auth,
          new_control: required,
          new_module_path: pam_env.so,
        },
    }
  - {
      name: after,
      args:
        {
          path: "{{ dir }}",
          name: app,
          type: auth,
          control: required,
          module_path: pam_env.so,
          state: after,
          new_type: auth,
          new_control: "[default=die]",
          new_module_path: pam_faillock.so,
        },
    }
  - {
      name: removes,
      args: { path: "{{ dir }}", name: app, type: auth, control: required, module_path: pam_env.so, state: absent },
    }
  - {
      name: no such rule,
      args: { path: "{{ dir }}", name: app, type: auth, control: optional, module_path: pam_env.so, state: absent },
    }
  - {
      name: no such control,
      args:
        { path: "{{ dir }}", name: app, type: auth, control: required, module_path: pam_env.so, new_control: maybe },
    }
