given: having
probe: dpkg-query -Wf '${Package} ${Version} ${Status}\n' 'tl-*' | grep -v not-installed; grep -sB2 'Installed. 1' /var/lib/apt/extended_states; cat /run/policy-seen /usr/sbin/policy-rc.d* 2>/dev/null
ignore: [cache_update_time, stdout, stdout_lines, stderr, stderr_lines, msg]
cases:
  - { name: installs with what it recommends, reads: true, args: { name: [tl-app, tl-one] } }
  - { name: without recommends, reads: true, args: { pkg: tl-app, install_recommends: no } }
  - { name: present does not upgrade, reads: true, given: having tl-one_1.0-1, args: { name: tl-one } }
  - { name: latest upgrades, given: having tl-one_1.0-1, args: { name: tl-one, state: latest } }
  - { name: a version with a wildcard, reads: true, args: { name: "tl-one=1.*" } }
  - { name: a lower bound, reads: true, given: having tl-one_1.0-1, args: { name: tl-one>=1.1 } }
  - { name: no such version, args: { name: tl-one=9 }, says: no available installation candidate }
  - { name: a downgrade is refused, given: having tl-one_2.0-1, args: { name: tl-one=1.0-1 } }
  - { name: a downgrade is allowed, given: having tl-one_2.0-1, args: { name: tl-one=1.0-1, allow_downgrade: true } }
  - { name: a name is no regular expression, args: { name: tl-o.e }, says: No package matching }
  - { name: a name with a wildcard, args: { name: "tl-[lm]*" } }
  - { name: a virtual package, args: { name: tl-mailer } }
  - { name: only_upgrade, given: having tl-one_1.0-1, args: { name: "tl-one,tl-lib", state: latest, only_upgrade: true } }
  - { name: a dependency becomes wanted, given: having tl-lib_1.0; apt-mark auto tl-lib, args: { name: tl-lib } }
  - { name: a held package, given: having tl-one_1.0-1; apt-mark hold tl-one, args: { name: tl-one, state: latest } }
  - { name: fail_on_autoremove, given: having tl-one_1.0-1, args: { name: tl-rival, fail_on_autoremove: true } }
  - { name: removes, reads: true, given: having tl-one_1.0-1, args: { name: [tl-one, none-such], state: absent } }
  - { name: purges what was removed, given: having tl-one_1.0-1; dpkg -r tl-one, args: { name: "tl-o*", state: absent, purge: true } }
  - { name: autoremove, given: having tl-lib_1.0; apt-mark auto tl-lib, args: { autoremove: true, purge: true } }
  - { name: autoremove beside autoclean, given: having tl-lib_1.0; apt-mark auto tl-lib, args: { autoremove: true, autoclean: true } }
  - { name: autoremove beside the cache, given: having tl-lib_1.0; apt-mark auto tl-lib, args: { autoremove: true, cache_valid_time: 86400 } }
  - { name: upgrades all, given: having tl-one_1.0-1, args: { upgrade: yes } }
  - { name: upgrades all by name, given: having tl-one_1.0-1, args: { name: "*", state: latest } }
  - { name: fixes, given: having tl-app_1.0, args: { name: tl-lib, state: fixed } }
  - { name: a fresh cache, reads: true, args: { update_cache: true, cache_valid_time: 86400 } }
  - { name: an old cache, reads: true, given: having; touch -d -2days /var/lib/apt/lists, args: { cache_valid_time: 86400 } }
  - { name: cleans, args: { clean: true } }
  - { name: a file, args: { deb: /srv/debs/tl-one_1.2-1.deb } }
  - { name: a URL with dependencies, args: { deb: "http://localhost:8080/tl-app_1.0.deb" } }
  - { name: an older file, given: having tl-one_2.0-1, args: { deb: /srv/debs/tl-one_1.2-1.deb }, says: A later version }
  - { name: policy_rc_d, args: { name: tl-one, policy_rc_d: 101 } }
  - name: policy_rc_d puts the old one back
    given: having; printf '#!/bin/sh\nexit 7\n' >/usr/sbin/policy-rc.d
    args: { name: tl-one, policy_rc_d: 101 }
