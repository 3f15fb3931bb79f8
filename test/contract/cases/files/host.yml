independent: true
confined: true
packages: [acl, attr, libcap2-bin, rsync, patch, unzip, zip, bzip2, xz-utils, file, apache2-utils, python3-passlib]
setup: useradd -m -u 1500 ana; groupadd -g 1600 crew; usermod -aG crew ana
