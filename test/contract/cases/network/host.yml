independent: true
packages: [git, gnupg]
setup: sh /mnt/fixtures/serve.sh; sh /mnt/fixtures/repository.sh
