reads: true
ignore: [queries]
probe: >-
  sql -c "select rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolconnlimit,
  left(rolpassword, 3), rolvaliduntil, shobj_description(oid, 'pg_authid') from pg_authid where rolname like 'u%' order by 1"
  -c "select rolname, rolconfig from pg_roles where rolconfig is not null"
cases:
  - name: creates
    args: {name: u1}
  - name: creates with every option
    args: {name: u-2, password: "it's é", role_attr_flags: 'CREATEDB,noinherit', expires: '2040-01-31', conn_limit: 3, comment: two, db: postgres, configuration: {work_mem: 16MB}}
  - name: changes the password
    args: {name: u-2, password: changed}
    probe: PGPASSWORD=changed psql -h localhost -U u-2 -Atc 'select 1' postgres
  - name: leaves the password
    args: {name: u-2, password: other, no_password_changes: true}
  - name: takes an MD5 hash
    args: {name: u1, password: md59543f1d82624df2b31672ec0f7050460}
  - name: removes the password
    args: {name: u1, password: ''}
  - name: changes flags, expiry and limit
    args: {name: u1, role_attr_flags: 'NOLOGIN,CREATEROLE', expires: infinity, conn_limit: 7}
  - name: refuses an unknown flag
    args: {name: u1, role_attr_flags: FLY}
  - name: changes settings and the comment
    args: {name: u-2, comment: '', configuration: {statement_timeout: '5000', my.note: a b}, reset_unspecified_configuration: true}
  - name: takes settings that are not quoted
    args: {name: u1, configuration: {search_path: 'a, b'}, quote_configuration_values: false}
  - name: fails to drop an owner
    given: sql -c 'create table owned ()' -c 'alter table owned owner to u1'
    args: {name: u1, state: absent}
  - name: may leave an owner
    args: {name: u1, state: absent, fail_on_user: false}
  - name: drops
    args: {name: u-2, state: absent}
