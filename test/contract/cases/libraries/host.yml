independent: true
packages: [python3-pip, python3-venv, python3-packaging]
setup: sh /mnt/fixtures/serve.sh; sh /mnt/fixtures/libraries.sh
