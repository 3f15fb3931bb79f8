independent: true
packages: [ufw, iptables]
setup: |
  mkdir /srv/ufw
  cp -a /etc/default/ufw /srv/ufw/default
  ufw allow 22/tcp; ufw allow from 10.0.0.0/8 to any port 5432 comment database; ufw allow 'WWW Full'
  cp -a /etc/ufw /srv/ufw/etc
