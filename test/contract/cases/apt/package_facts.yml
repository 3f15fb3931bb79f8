cases:
  # The other packages' versions follow Debian's updates.
  - name: apt
    given: having tl-one_1.0-1
    args: {}
    only: [ansible_facts.packages.tl-one]
  - { name: an unknown manager, args: { manager: none }, says: Unsupported package managers }
