watch: [/etc/firewalld/zones]
ignore: [msg]
probe: firewall-cmd --zone=public --list-all 2>&1; true
cases:
  - name: opens a service now and at boot
    args: {service: http, state: enabled, permanent: true, immediate: true}
  - name: opens a port for now
    args: {port: 8080-8081/tcp, state: enabled, zone: public}
  - name: takes a rich rule at boot only
    args: {rich_rule: 'rule service name=ftp accept family=ipv4', state: enabled, permanent: true}
  - name: forwards a port
    args: {port_forward: [{port: 443, proto: tcp, toport: 8443}], state: enabled, permanent: true}
  - name: turns masquerade on
    args: {masquerade: true, state: enabled, permanent: true}
  - name: turns masquerade off
    args: {masquerade: false, state: enabled, permanent: true}
  - name: makes a zone
    args: {zone: own, state: present, permanent: true}
  - name: sets a target
    args: {zone: own, target: DROP, state: enabled, permanent: true}
  # Ansible also loses the zone's <forward/>.
  - name: works while stopped
    ignore: [state]
    given: systemctl stop firewalld
    args: {source: 192.0.2.0/24, zone: internal, state: enabled, permanent: true, immediate: true, offline: true}
