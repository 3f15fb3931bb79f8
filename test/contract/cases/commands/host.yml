independent: true
confined: true
setup: useradd -m -u 1500 -s /bin/bash ana; groupadd -g 1600 crew; usermod -aG crew ana
