reads: true
# The database q is left by the cases of mysql_query, if they have run.
probe: mariadb -Ne 'select schema_name, default_character_set_name, default_collation_name from information_schema.schemata where schema_name != "q" order by 1'
cases:
  - name: creates
    args: {name: shop, login_unix_socket: /run/mysqld/mysqld.sock}
  - name: creates several, with an encoding
    args: {name: [shop, odd-name, b_1], encoding: latin1, collation: latin1_bin}
  - name: logs in with a password
    args: {db: remote, login_host: 127.0.0.1, login_user: admin, login_password: sesame, config_file: ''}
  - name: logs in by a config file
    args: {name: filed, config_file: /root/admin.cnf}
  - name: logs in by the config file at home
    given: mkdir home; cp /root/admin.cnf home/.my.cnf
    args: {name: homely, login_host: 127.0.0.1}
    task: {environment: {HOME: '{{ dir }}/home'}}
  - name: fails for a wrong password
    args: {name: other, login_user: admin, login_password: wrong}
    says: unable to connect to database
  - name: tries root first
    args: {name: implicit, login_user: admin, login_password: wrong, check_implicit_admin: true, login_unix_socket: /run/mysqld/mysqld.sock}
  - name: dumps
    given: mariadb shop -e 'create table t as select 1 as n; create table skipped (n int)'
    args: {name: shop, state: dump, target: /root/shop.sql.gz, single_transaction: true, ignore_tables: [shop.skipped], login_user: admin, login_password: sesame}
    probe: zcat /root/shop.sql.gz | grep 'CREATE TABLE'
    ignore: [executed_commands]
  - name: imports into a new database
    args: {name: copy, state: import, target: /root/shop.sql.gz, login_unix_socket: /run/mysqld/mysqld.sock}
    probe: mariadb -Ne 'select n from copy.t'
    ignore: [executed_commands]
  - name: fails to import a bad file
    given: echo nonsense > bad.sql
    args: {name: copy, state: import, target: '{{ dir }}/bad.sql', login_unix_socket: /run/mysqld/mysqld.sock}
  - name: fails to dump what is not there
    args: {name: nothing, state: dump, target: '{{ dir }}/nothing.sql'}
  - name: drops
    args: {name: [copy, odd-name, nothing], state: absent}
