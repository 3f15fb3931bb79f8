packages: [firewalld, python3-firewall, netbase]
setup: systemctl start firewalld
