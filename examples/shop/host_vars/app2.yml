app_port: 9000
