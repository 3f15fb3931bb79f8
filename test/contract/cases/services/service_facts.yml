cases:
  - name: units and scripts
    given: afresh; systemctl enable --now tl tl@a; systemctl start tl-fails || true; systemctl mask tl-static
    args: {}
    # The host's other services start and stop by themselves.
    only:
      - ansible_facts.services.old
      - ansible_facts.services.cron
      - ansible_facts.services.tl.service
      - ansible_facts.services.tl@.service
      - ansible_facts.services.tl@a.service
      - ansible_facts.services.tl-fails.service
      - ansible_facts.services.tl-static.service
      - ansible_facts.services.tl-indirect.service
      - ansible_facts.services.sshd.service
      - ansible_facts.services.auditd.service
