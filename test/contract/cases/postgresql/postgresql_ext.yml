reads: true
probe: sql -c "select extname, extversion, extnamespace::regnamespace, obj_description(oid) from pg_extension order by 1"
cases:
  - name: creates
    args: {name: uuid-ossp, db: postgres}
  - name: creates a version in a schema
    given: sql -c 'create schema extra'
    args: {name: hstore, login_db: postgres, version: '1.4', schema: extra, comment: pairs}
  - name: updates to a version
    args: {name: hstore, login_db: postgres, version: '1.6'}
  - name: cannot go back
    args: {name: hstore, login_db: postgres, version: '1.4'}
  - name: updates to the latest
    args: {name: hstore, login_db: postgres, version: latest}
  - name: creates what it needs
    args: {name: earthdistance, login_db: postgres, cascade: true}
  - name: fails for an unknown extension
    args: {name: nothing, login_db: postgres}
  - name: drops
    args: {name: cube, login_db: postgres, state: absent, cascade: true}
