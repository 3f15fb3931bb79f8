given: afresh
probe: systemctl is-active tl; systemctl is-enabled tl; cat /run/old.log
only: [changed, failed, name, state, enabled, status.Id, status.ActiveState, status.LoadState]
cases:
  - { name: through systemd, args: { name: tl, state: started, enabled: yes, sleep: 2, daemon_reload: true } }
  - { name: through a script, args: { name: old, state: started, use: sysvinit, args: now } }
