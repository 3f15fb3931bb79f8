packages: [postgresql, python3-psycopg2, acl, xz-utils]
setup: |
  printf '#!/bin/sh\ncd / && exec runuser -u postgres -- psql -qAtX -v ON_ERROR_STOP=1 "$@"\n' > /usr/local/bin/sql
  chmod +x /usr/local/bin/sql
  printf 'admins root postgres\nadmins postgres postgres\n' >> /etc/postgresql/15/main/pg_ident.conf
  sed -i '/^local.*postgres.*peer/s/$/ map=admins/' /etc/postgresql/15/main/pg_hba.conf
  sql -c 'alter system set fsync = off' -c 'select pg_reload_conf()' -c "create user admin superuser password 'sesame'"
