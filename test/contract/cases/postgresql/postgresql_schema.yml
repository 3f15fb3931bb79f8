reads: true
probe: sql -c "select nspname, nspowner::regrole, obj_description(oid) from pg_namespace where nspname like 'shop%' order by 1"
cases:
  - name: creates
    given: sql -c 'create user keeper'
    args: {name: shop, owner: keeper, comment: goods, login_db: postgres}
  - name: changes the owner
    args: {name: shop, owner: admin}
  - name: keeps what is not empty
    given: sql -c 'create table shop.t (a int)'
    args: {name: shop, state: absent}
  - name: drops with all that it holds
    args: {name: shop, state: absent, cascade_drop: true}
