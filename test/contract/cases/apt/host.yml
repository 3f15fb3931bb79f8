independent: true
packages: [gnupg, python3-debian, debconf-utils]
# GnuPG's resolver does not start without a resolv.conf.
setup: echo nameserver 127.0.0.1 >/etc/resolv.conf; sh /mnt/fixtures/debs.sh; sh /mnt/fixtures/serve.sh; cp /srv/debs/tl-app_1.0.deb /srv/www
