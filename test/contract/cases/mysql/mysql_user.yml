reads: true
ignore: [msg]
probe: |
  mariadb -Ne "select concat(quote(user), '@', quote(host)) from mysql.user where user like 'u%' or user = '' order by 1" |
    while read -r account; do mariadb -Ne "show create user $account; show grants for $account" | sort; done
cases:
  - name: creates
    given: mariadb -e 'create database sales; create table sales.t (n int)'
    args: {name: u1}
  - name: creates with a password and privileges
    args: {name: u2, host: 10.%, password: "it's é", priv: 'sales.*:ALL,GRANT/*.*:process,Replication Client/b\_%.*:SELECT'}
  - name: changes the password
    args: {name: u1, password: changed}
  - name: takes a hash
    args: {name: u1, password: '*EE0D72C1085C46C5278932678FBE2C6A782821B4', encrypted: true}
  - name: refuses what is no hash
    args: {name: u1, password: plain, encrypted: true}
  - name: leaves the password
    args: {name: u1, password: other, update_password: on_create}
  - name: takes another host's password
    args: {name: u1, host: elsewhere, password: other, update_password: on_new_username}
  - name: replaces privileges
    args: {name: u2, host: 10.%, priv: 'sales.*:SELECT,INSERT/`remote`.*:SELECT'}
  - name: appends privileges
    args: {name: u2, host: 10.%, priv: {'sales.*': 'UPDATE,GRANT', 'sales.t': 'SELECT(n),INSERT'}, append_privs: true}
  - name: subtracts privileges
    args: {name: u2, host: 10.%, priv: 'sales.*:INSERT,DELETE', subtract_privs: true}
  - name: widens to all
    args: {name: u2, host: 10.%, priv: '*.*:ALL/sales.*:ALL'}
  - name: narrows to usage
    args: {name: u2, host: 10.%, priv: '*.*:USAGE'}
  - name: grants on a procedure
    given: mariadb sales -e 'create procedure p() select 1'
    args: {name: u1, priv: 'PROCEDURE sales.p:EXECUTE'}
  - name: fails for an unknown privilege
    args: {name: u1, priv: 'sales.*:FLY', append_privs: true}
  - name: fails for a bad privilege text
    args: {name: u1, priv: sales}
  - name: changes every host
    args: {name: u1, host_all: true, password: everywhere}
  - name: sets limits
    args: {name: u1, resource_limits: {MAX_QUERIES_PER_HOUR: 10, MAX_USER_CONNECTIONS: 2}}
  - name: requires TLS
    args: {name: u1, tls_requires: {subject: /CN=a, CIPHER: AES}}
  - name: stops requiring TLS
    args: {name: u1}
  - name: creates with every option
    args: {name: u3, password: three, tls_requires: {SSL: null}, locked: true, password_expire: interval, password_expire_interval: 30, resource_limits: {MAX_UPDATES_PER_HOUR: 5}, sql_log_bin: false, session_vars: {wait_timeout: 50}, force_context: true}
  - name: unlocks, and never expires
    args: {name: u3, locked: false, password_expire: never, tls_requires: {X509: null}}
  - name: creates with a plugin
    args: {name: u4, plugin: unix_socket}
  - name: changes the plugin
    args: {name: u4, plugin: mysql_native_password, plugin_hash_string: '*EE0D72C1085C46C5278932678FBE2C6A782821B4'}
  - name: gives a password to a user of a plugin
    given: mariadb -e 'create user u5@localhost identified via unix_socket'
    args: {name: u5, password: five}
  - name: has no attributes on MariaDB
    args: {name: u5, attributes: {a: b}}
  - name: drops
    args: {name: u2, host: 10.%, state: absent}
  - name: drops anonymous users of every host
    given: mariadb -e "create user ''@a, ''@b"
    args: {name: '', host_all: true, state: absent}
