given: afresh
probe: systemctl list-units --plain --no-legend 'tl*' old.service | awk '{print $1, $3}'; find /etc/systemd /etc/rc2.d -name 'tl*' -o -name '???old' | sort
# The rest of what systemd says of a unit holds times and process ids.
only: [changed, failed, name, state, enabled, status.Id, status.ActiveState, status.LoadState]
cases:
  - { name: starts and enables, args: { name: tl, state: started, enabled: true } }
  - { name: stops and disables, given: afresh; systemctl enable --now tl, args: { unit: tl.service, state: stopped, enabled: false } }
  - { name: restarts, given: afresh; systemctl start tl, args: { name: tl, state: restarted } }
  - { name: reloaded starts it, args: { name: tl, state: reloaded } }
  - { name: a timer, args: { name: tl.timer, state: started, enabled: true } }
  - { name: an instance, args: { name: tl@a, state: started, enabled: true } }
  - { name: a link removed behind systemd's back, given: afresh; systemctl enable --now tl; systemctl show tl; rm /etc/systemd/system/*.wants/tl.service, args: { name: tl, enabled: true } }
  - { name: enabled until the next boot, given: afresh; systemctl enable --runtime tl, args: { name: tl, enabled: true } }
  - { name: static, args: { name: tl-static, enabled: true } }
  - { name: indirect, args: { name: tl-indirect, enabled: true } }
  - { name: an alias, args: { name: sshd, enabled: true } }
  - { name: a SysV script, args: { name: old, state: started, enabled: true } }
  - { name: masks, given: afresh; systemctl enable --now tl, args: { name: tl, masked: true, enabled: false, state: stopped } }
  - { name: unmasks and starts, given: afresh; systemctl mask tl, args: { name: tl, masked: false, enabled: true, state: started } }
  - { name: masks what is not there, args: { name: tl-none, masked: true } }
  - { name: not there, args: { name: tl-none, state: stopped }, says: Could not find the requested service }
  - { name: fails to start, args: { name: tl-fails, state: started }, says: Unable to start service }
  - { name: a bad unit file, args: { name: tl-bad, state: started } }
  - { name: for all users, args: { name: tl, enabled: true, scope: global } }
  - { name: daemon_reload is no change, args: { daemon_reload: true } }
  - { name: a pattern, args: { name: "tl*", state: stopped } }
