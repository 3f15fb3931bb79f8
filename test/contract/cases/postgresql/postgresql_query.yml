probe: sql -c 'select * from q order by 1'
ignore: [execution_time_ms]
cases:
  - name: reads values of each type
    given: sql -c 'create table q (n int primary key, t text)'
    args:
      login_db: postgres
      query: >-
        select 1 as i, 9007199254740993 as big, 1.0::float8 as f, 2.50 as n, true as b, null as z, 'é%' as t, array[1, 2] as a, array['x y', null] as ta,
        '{"k": [1.0]}'::jsonb as j, date '2024-02-29' as d, timestamp '2024-02-29 10:00:00.5' as ts, timestamptz '2024-02-29 10:00+02' as tz, interval '1 day 2 hours' as span
  - name: inserts with positional arguments
    args: {db: postgres, query: 'insert into q values (%s, %s) on conflict do nothing', positional_args: [1, "it's \\ 5%"]}
    ignore: [execution_time_ms, query]
  - name: takes named arguments and lists
    args:
      login_db: postgres
      query: select n, %(yes)s as yes, %(none)s as none, '5%%' as share from q where n = any(%(ids)s) and n > %(low)s
      named_args: {ids: [1, 2], low: -1, 'yes': true, none: null}
  - name: runs several
    args: {login_db: postgres, query: ["update q set t = 'x' where t <> 'x' returning n", 'select count(*) from q', 'show port']}
  - name: runs a script
    args: {login_db: postgres, query: 'create table if not exists r (); select n from q where false'}
  - name: always changes with a definition
    args: {login_db: postgres, query: 'create table if not exists r ()', search_path: [public], session_role: admin}
  - name: runs outside a transaction
    args: {login_db: postgres, query: vacuum q, autocommit: true}
  - name: undoes all when one fails
    args: {login_db: postgres, query: ['delete from q', 'select nothing']}
