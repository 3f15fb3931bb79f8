independent: true
packages: [dnf, rpm, createrepo-c, gnupg]
setup: sh /mnt/fixtures/rpms.sh; sh /mnt/fixtures/serve.sh; cp /srv/rpms/noarch/* /srv/www
