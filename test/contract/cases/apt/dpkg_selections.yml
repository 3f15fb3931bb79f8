reads: true
given: having tl-one_1.0-1
probe: dpkg --get-selections tl-one
cases:
  - { name: holds, args: { name: tl-one, selection: hold } }
  - { name: releases, given: having tl-one_1.0-1; apt-mark hold tl-one, args: { name: tl-one, selection: install } }
  - { name: not installed, args: { name: tl-lib, selection: hold }, says: Failed to find package }
