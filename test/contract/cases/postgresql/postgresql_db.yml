reads: true
probe: >-
  sql -c "select datname, datdba::regrole, encoding, datcollate, datctype, datconnlimit, shobj_description(oid, 'pg_database')
  from pg_database order by 1"
cases:
  - name: creates
    task: {become: true, become_user: postgres}
    args: {name: shop}
  - name: creates with every option
    given: sql -c 'create role "Shop Owner"'
    args: {name: Odd name, owner: Shop Owner, encoding: LATIN1, lc_collate: C, lc_ctype: C, template: template0, conn_limit: 5, comment: it's odd, tablespace: pg_default}
    ignore: [executed_commands]
  - name: takes another spelling of the encoding
    args: {db: Odd name, encoding: iso-8859-1, lc_collate: C, port: 5432, login_unix_socket: /var/run/postgresql}
  - name: changes owner, limit and comment
    args: {name: shop, owner: admin, conn_limit: 9, comment: sells}
  - name: cannot change the encoding
    args: {name: Odd name, encoding: UTF8}
    says: Changing database encoding is not supported
  - name: fails for an owner that does not exist
    args: {name: other, owner: nobody}
  - name: logs in with a password, over TLS
    args: {name: remote, login_host: 127.0.0.1, login_user: admin, login_password: sesame, ssl_mode: require}
  - name: logs in by a password file, trusting an authority
    given: echo 'localhost:5432:*:admin:sesame' > pass && chmod 600 pass
    args: {name: remote, login_host: localhost, login_user: admin, ssl_mode: verify-ca, ca_cert: /etc/ssl/certs/ssl-cert-snakeoil.pem, connect_params: {passfile: '{{ dir }}/pass'}}
  - name: refuses a server that the authority did not sign
    given: openssl req -x509 -newkey ed25519 -nodes -keyout /dev/null -subj /CN=other -out /srv/other.pem 2> /dev/null
    args: {name: other, login_host: localhost, login_user: admin, login_password: sesame, ssl_mode: require, ca_cert: /srv/other.pem}
    says: certificate
  - name: refuses a certificate for another name
    args: {name: other, login_host: 127.0.0.1, login_user: admin, login_password: sesame, ssl_mode: verify-full, ca_cert: /etc/ssl/certs/ssl-cert-snakeoil.pem}
  - name: fails for a wrong password
    args: {name: other, login_host: localhost, login_user: admin, login_password: wrong}
    says: unable to connect to database
  - name: fails as the wrong peer
    task: {become: true, become_user: nobody}
    args: {name: other}
    says: Peer authentication failed
  - name: renames
    args: {name: remote, state: rename, target: renamed}
  - name: dumps
    task: {become: true, become_user: postgres}
    given: sql -d shop -c 'create table t as select 1 as n' && chmod 777 . && mkdir -pm 777 /srv/dumps
    args: {name: shop, state: dump, target: /srv/dumps/shop.sql.gz, dump_extra_args: --no-owner}
    probe: zcat /srv/dumps/shop.sql.gz | grep -c 'CREATE TABLE'
    ignore: [cmd, executed_commands, msg]
  - name: restores
    task: {become: true, become_user: postgres}
    args: {name: renamed, state: restore, target: /srv/dumps/shop.sql.gz}
    probe: sql -d renamed -c 'select distinct n from t'
    ignore: [cmd, executed_commands, msg]
  - name: dumps an archive
    args: {name: shop, state: dump, target: /srv/dumps/shop.pgc}
    probe: pg_restore -l /srv/dumps/shop.pgc | grep -c TABLE
    ignore: [cmd, executed_commands, msg]
  - name: restores an archive
    given: sql -d renamed -c 'drop table t'
    args: {name: renamed, state: restore, target: /srv/dumps/shop.pgc, target_opts: --clean --if-exists}
    probe: sql -d renamed -c 'select n from t'
    ignore: [cmd, executed_commands, msg]
  - name: drops
    args: {name: renamed, state: absent, force: true}
  - name: refuses input that is not trusted
    args: {name: "a'; --", trust_input: false}
