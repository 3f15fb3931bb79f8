probe: mariadb -Ne 'select * from q.t'
ignore: [execution_time_ms]
cases:
  - name: creates and inserts
    given: mariadb -e 'create database q'
    args:
      login_db: q
      query: ['CREATE TABLE IF NOT EXISTS t (id int primary key, word text, price double, day date, at datetime)', "INSERT IGNORE INTO t VALUES (1, 'a', 1.5, '2020-01-02', '2020-01-02 03:04:05')"]
  - name: selects with arguments
    args: {login_db: q, query: "SELECT *, '100%%' AS p, NULL AS n, 1e0 AS f FROM t WHERE id = %s AND word != %s", positional_args: [1, "it's"]}
  - name: updates with named arguments
    args: {login_db: q, query: 'UPDATE t SET word = %(w)s WHERE id IN %(ids)s', named_args: {w: b, ids: [1, 2]}}
  - name: undoes a transaction that fails
    args: {login_db: q, query: ['DELETE FROM t', 'nonsense'], single_transaction: true}
  - name: grants
    args: {query: 'GRANT SELECT ON q.* TO admin@localhost', session_vars: {wait_timeout: 100}}
