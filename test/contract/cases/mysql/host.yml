packages: [mariadb-server, python3-pymysql]
setup: |
  mariadb -e "create user admin@localhost identified by 'sesame'; grant all on *.* to admin@localhost with grant option"
  printf '[client]\nuser = admin\npassword = "sesame"\n' > /root/admin.cnf
  printf '[client]\nuser = root\nsocket = /run/mysqld/mysqld.sock\n' > /root/.my.cnf
