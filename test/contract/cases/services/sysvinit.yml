given: afresh
probe: cat /run/old.log; find /etc/rc?.d -name '???old' | sort
ignore: [status.null, status.enabled.stderr]
cases:
  - { name: starts, args: { name: old, state: started, arguments: a b } }
  - { name: stops, given: afresh; touch /run/old, args: { name: old, state: stopped } }
  - { name: restarts, given: afresh; touch /run/old, args: { name: old, state: restarted, sleep: 0 } }
  - { name: reloads, given: afresh; touch /run/old, args: { name: old, state: reloaded, sleep: 0 } }
  - { name: a pattern, args: { name: old, state: started, pattern: /usr/sbin/cron } }
  - { name: enables, reads: true, args: { name: old, enabled: true } }
  - { name: disables, reads: true, given: afresh; update-rc.d old defaults, args: { name: old, enabled: false } }
  - { name: one runlevel, given: afresh; update-rc.d old defaults, args: { name: old, enabled: false, runlevels: [3] } }
  - { name: not there, args: { name: none, state: started }, says: Could not find the requested service }
