independent: true
packages: [locales, kmod, apache2, tzdata]
setup: useradd -m -u 1500 ana; systemctl stop apache2
