reads: true
given: cp -a /srv/ufw/default /etc/default/ufw; cp -a /srv/ufw/etc/. /etc/ufw; /lib/ufw/ufw-init force-stop
probe: grep -h '^### tuple' /etc/ufw/user.rules /etc/ufw/user6.rules; grep -hE '^(ENABLED|LOGLEVEL|DEFAULT)' /etc/ufw/ufw.conf /etc/default/ufw
ignore: [commands, msg]
cases:
  - { name: allows a port, args: { rule: allow, port: 8080 } }
  - { name: finds it, args: { rule: allow, port: "22", proto: tcp } }
  - { name: finds a service, args: { rule: allow, port: ssh }, reads: false }
  - { name: another action, args: { rule: limit, port: 22, proto: tcp, log: true } }
  - { name: another comment, args: { rule: allow, src: 10.0.0.0/8, port: 5432, comment: données } }
  - { name: a list of ports, args: { rule: allow, to_port: "443,81,6000:6007", proto: udp, direction: out } }
  - { name: an interface, args: { rule: deny, direction: in, interface: eth0, from_ip: 192.0.2.7/32, from_port: 53 } }
  - {
      name: a route,
      args: { rule: allow, route: true, interface_in: eth0, interface_out: eth1, dest: "2001:db8::/32" },
    }
  - { name: a profile, args: { rule: allow, name: OpenSSH } }
  - { name: finds a profile, args: { rule: allow, name: WWW Full } }
  - { name: inserts, args: { rule: deny, src: 192.0.2.7, insert: 1 } }
  - {
      name: inserts among version 6,
      given: "cp -a /srv/ufw/default /etc/default/ufw; cp -a /srv/ufw/etc/. /etc/ufw; ufw -f enable",
      args: { rule: deny, src: "2001:db8::1", insert: 0, insert_relative_to: first-ipv6 },
    }
  - { name: deletes, args: { rule: allow, port: 22, proto: tcp, delete: true } }
  - { name: deletes a profile, args: { rule: allow, name: WWW Full, delete: true } }
  - { name: deletes none, args: { rule: deny, src: 192.0.2.7, delete: true }, reads: false }
  - { name: no such port, args: { rule: allow, port: 99999 } }
  - { name: a policy while off, args: { policy: reject } }
  - { name: logging while off, args: { logging: low } }
  - { name: stays off, args: { state: disabled }, reads: false }
  - { name: enables with a policy, args: { state: enabled, default: deny, direction: outgoing }, reads: false }
  - name: logging while on
    given: &on cp -a /srv/ufw/default /etc/default/ufw; cp -a /srv/ufw/etc/. /etc/ufw; ufw -f enable
    args: { logging: medium }
  - { name: a policy while on, given: *on, args: { policy: allow } }
  - { name: a rule while on, given: *on, args: { rule: reject, port: 25, proto: tcp } }
  - { name: reloads, given: *on, args: { state: reloaded } }
  - { name: disables, given: *on, args: { state: disabled }, reads: false }
