reads: true
ignore: [queries]
probe: >-
  sql -d privs -c "select relname, relacl from pg_class where relacl is not null and relnamespace::regnamespace::text in ('public', 's') order by 1"
  -c "select datacl from pg_database where datname = 'privs'" -c "select nspacl from pg_namespace where nspname = 's'"
  -c "select proname, proacl from pg_proc where proname = 'f'" -c "select defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, defaclacl from pg_default_acl order by defaclrole, defaclnamespace, 3"
  -c "select member::regrole, admin_option from pg_auth_members where roleid = 'team'::regrole order by 1"
  -c "select typacl from pg_type where typname = 'mood'" -c "select lanacl from pg_language where lanname = 'plpgsql'" -c "select parname, paracl from pg_parameter_acl"
cases:
  - name: grants on the database
    given: >-
      sql -c 'create database privs' -c 'create role ann' -c 'create role "Bob"' -c 'create role team' &&
      sql -d privs -c "create table a (n serial); create table \"B\" (); create view v as select 1; create schema s; create table s.c ();
      create type mood as enum ('ok'); create function f(int, text) returns int language sql as 'select 1'"
    args: {db: privs, type: database, privs: 'connect,TEMP', roles: 'ann,Bob'}
  - name: revokes from PUBLIC
    args: {login_db: privs, type: database, objs: privs, privs: ALL, role: PUBLIC, state: absent}
  - name: grants on tables
    args: {login_db: privs, objs: 'a,B', privs: 'SELECT,INSERT', roles: ann, grant_option: true}
  - name: takes the grant option away
    args: {login_db: privs, objs: a, privs: SELECT, roles: ann, grant_option: false}
  - name: grants on all tables of a schema
    args: {login_db: privs, objs: ALL_IN_SCHEMA, privs: ALL, roles: Bob}
  - name: grants on all sequences
    args: {login_db: privs, type: sequence, objs: ALL_IN_SCHEMA, privs: USAGE, roles: ann}
  - name: has nothing to grant on
    args: {login_db: privs, type: sequence, schema: s, objs: ALL_IN_SCHEMA, privs: USAGE, roles: ann}
  - name: grants on a schema
    args: {login_db: privs, type: schema, objs: s, privs: 'USAGE,CREATE', roles: ann}
  - name: grants on a function
    args: {login_db: privs, type: function, objs: 'f(int:text)', privs: EXECUTE, roles: ann}
  - name: grants on all functions
    args: {login_db: privs, type: function, objs: ALL_IN_SCHEMA, privs: EXECUTE, roles: Bob}
  - name: grants on a type
    args: {login_db: privs, type: type, objs: mood, privs: USAGE, roles: ann}
  - name: grants on a language
    args: {login_db: privs, type: language, objs: plpgsql, privs: USAGE, roles: ann}
  - name: grants on a parameter
    args: {login_db: privs, type: parameter, objs: log_statement, privs: 'SET,ALTER_SYSTEM', roles: ann}
  - name: grants membership
    args: {login_db: privs, type: group, objs: team, roles: 'ann,Bob', admin_option: true}
  - name: revokes membership
    args: {login_db: privs, type: group, objs: team, roles: Bob, state: absent}
  - name: sets default privileges
    args: {login_db: privs, type: default_privs, objs: 'TABLES,SEQUENCES', privs: 'SELECT,UPDATE', roles: ann, schema: s, target_roles: Bob}
  - name: narrows default privileges
    args: {login_db: privs, type: default_privs, objs: TABLES, privs: SELECT, roles: ann, schema: s, target_roles: Bob}
  - name: sets all default privileges
    args: {login_db: privs, type: default_privs, objs: ALL_DEFAULT, privs: ALL, roles: team, grant_option: true}
  - name: revokes default privileges
    args: {login_db: privs, type: default_privs, objs: TABLES, privs: SELECT, roles: team, state: absent}
  - name: sets default privileges for no schema
    args: {login_db: privs, type: default_privs, objs: SCHEMAS, privs: USAGE, roles: ann, schema: not-specified}
  - name: revokes
    args: {login_db: privs, objs: 'a,B', privs: INSERT, roles: 'ann,Bob', state: absent}
  - name: fails for an unknown role
    args: {login_db: privs, objs: a, privs: SELECT, roles: nobody}
  - name: may pass over an unknown role
    args: {login_db: privs, objs: c, schema: s, privs: SELECT, roles: 'nobody,ann', fail_on_role: false}
  - name: fails for an unknown table
    args: {login_db: privs, objs: nothing, privs: SELECT, roles: ann}
  - name: refuses an unknown privilege
    args: {login_db: privs, objs: a, privs: FLY, roles: ann}
