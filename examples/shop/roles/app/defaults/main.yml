app_port: 8000
app_features: [search, basket]
