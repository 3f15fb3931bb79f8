cases:
  - name: the platform
    given: printf '127.0.0.1 localhost\n127.0.1.1 web1.example.test web1\n' > /etc/hosts; hostname web1
    args: { filter: [hostname, nodename, fqdn, domain, system, pkg_mgr, service_mgr, "user_*", "*_id", lsb, is_chroot] }
    ignore: [ansible_facts.ansible_machine_id]
  - { name: interfaces, args: { filter: [ansible_br_0, ansible_left, "ansible_right*", ansible_lo] } }
  - name: default routes
    given: ip route replace default via 172.16.5.254; ip -6 route replace default via 2001:db8::1
    args: { filter: default_ipv* }
  - name: a time zone that was set during the run
    given: ln -sf /usr/share/zoneinfo/Asia/Kolkata /etc/localtime
    args: { filter: date_time }
    ignore: &clock [ansible_facts.ansible_date_time.year, ansible_facts.ansible_date_time.month, ansible_facts.ansible_date_time.weekday, ansible_facts.ansible_date_time.weekday_number, ansible_facts.ansible_date_time.weeknumber, ansible_facts.ansible_date_time.day, ansible_facts.ansible_date_time.hour, ansible_facts.ansible_date_time.minute, ansible_facts.ansible_date_time.second, ansible_facts.ansible_date_time.epoch, ansible_facts.ansible_date_time.epoch_int, ansible_facts.ansible_date_time.date, ansible_facts.ansible_date_time.time, ansible_facts.ansible_date_time.iso8601, ansible_facts.ansible_date_time.iso8601_micro, ansible_facts.ansible_date_time.iso8601_basic, ansible_facts.ansible_date_time.iso8601_basic_short]
  - name: a time zone without a name
    given: ln -sf /usr/share/zoneinfo/America/Sao_Paulo /etc/localtime
    args: { filter: date_time }
    ignore: *clock
  - name: the resolver
    given: printf '# ours\nnameserver 10.0.0.1\nnameserver 10.0.0.2\nsearch a.test b.test\noptions rotate timeout:2\n' > /etc/resolv.conf
    args: { filter: ansible_dns }
  - name: local facts
    given: |
      echo '{"port": 80, "ratio": 1.0, "on": [true, null]}' > data.fact
      printf '[DEFAULT]\nall = 1\n[Web]\nPort: 80 ; http\n[a.b]\nlong = one\n  two\nshare = 5%%%%\n' > ini.fact
      printf '#!/bin/sh\necho "[1, 2]"\n' > script.fact; chmod +x script.fact
      touch empty.fact other.txt
    args: { filter: ansible_local, fact_path: "{{ dir }}" }
  - { name: no such subset, args: { gather_subset: [hardwear] }, says: Bad subset }
  - name: Debian 12
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"
      NAME="Debian GNU/Linux"
      VERSION_ID="12"
      VERSION="12 (bookworm)"
      VERSION_CODENAME=bookworm
      ID=debian
      END
      echo '12.5' > /etc/debian_version
  - name: Debian testing
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      PRETTY_NAME="Debian GNU/Linux forky/sid"
      NAME="Debian GNU/Linux"
      VERSION_CODENAME=forky
      ID=debian
      END
      echo 'forky/sid' > /etc/debian_version
  - name: Raspbian
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      PRETTY_NAME="Raspbian GNU/Linux 11 (bullseye)"
      NAME="Raspbian GNU/Linux"
      VERSION_ID="11"
      VERSION="11 (bullseye)"
      VERSION_CODENAME=bullseye
      ID=raspbian
      ID_LIKE=debian
      END
      echo '11.9' > /etc/debian_version
  - name: Ubuntu
    args: { filter: ["distribution*", os_family, lsb] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      PRETTY_NAME="Ubuntu 24.04.1 LTS"
      NAME="Ubuntu"
      VERSION_ID="24.04"
      VERSION="24.04.1 LTS (Noble Numbat)"
      VERSION_CODENAME=noble
      ID=ubuntu
      ID_LIKE=debian
      UBUNTU_CODENAME=noble
      END
      echo 'trixie/sid' > /etc/debian_version
      cat > /etc/lsb-release <<END
      DISTRIB_ID=Ubuntu
      DISTRIB_RELEASE=24.04
      DISTRIB_CODENAME=noble
      DISTRIB_DESCRIPTION="Ubuntu 24.04.1 LTS"
      END
  - name: Linux Mint
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Linux Mint"
      VERSION="22 (Wilma)"
      ID=linuxmint
      ID_LIKE="ubuntu debian"
      PRETTY_NAME="Linux Mint 22"
      VERSION_ID="22"
      VERSION_CODENAME=wilma
      UBUNTU_CODENAME=noble
      END
  - name: Pop!_OS
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Pop!_OS"
      VERSION="22.04 LTS"
      ID=pop
      ID_LIKE="ubuntu debian"
      PRETTY_NAME="Pop!_OS 22.04 LTS"
      VERSION_ID="22.04"
      VERSION_CODENAME=jammy
      UBUNTU_CODENAME=jammy
      END
  - name: Rocky
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Rocky Linux"
      VERSION="9.4 (Blue Onyx)"
      ID=rocky
      VERSION_ID="9.4"
      ID_LIKE="rhel centos fedora"
      END
      echo 'Rocky Linux release 9.4 (Blue Onyx)' > /etc/redhat-release
  - name: Alma
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="AlmaLinux"
      VERSION="9.5 (Teal Serval)"
      ID=almalinux
      VERSION_ID="9.5"
      ID_LIKE="rhel centos fedora"
      END
      echo 'AlmaLinux release 9.5 (Teal Serval)' > /etc/redhat-release
  - name: RHEL
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Red Hat Enterprise Linux"
      VERSION="9.4 (Plow)"
      ID=rhel
      VERSION_ID="9.4"
      ID_LIKE=fedora
      END
      echo 'Red Hat Enterprise Linux release 9.4 (Plow)' > /etc/redhat-release
  - name: Fedora
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Fedora Linux"
      VERSION="41 (Server Edition)"
      ID=fedora
      VERSION_ID="41"
      VERSION_CODENAME=""
      END
      echo 'Fedora release 41 (Forty One)' > /etc/redhat-release
  - name: Fedora without a code name
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Fedora Linux"
      VERSION="43 (Container Image)"
      ID=fedora
      VERSION_ID="43"
      END
      echo 'Fedora release 43 (Forty Three)' > /etc/redhat-release
  - name: CentOS Stream
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="CentOS Stream"
      VERSION=9
      ID=centos
      ID_LIKE="rhel fedora"
      VERSION_ID="9"
      END
      echo 'CentOS Stream release 9' > /etc/redhat-release
      echo 'CentOS Stream release 9' > /etc/centos-release
  - name: Oracle Linux
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Oracle Linux Server"
      VERSION=9.4
      ID=ol
      ID_LIKE=fedora
      VERSION_ID="9.4"
      END
      echo 'Red Hat Enterprise Linux release 9.4 (Plow)' > /etc/redhat-release
      echo 'Oracle Linux Server release 9.4' > /etc/oracle-release
  - name: Amazon Linux 2023
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Amazon Linux"
      VERSION=2023
      ID=amzn
      ID_LIKE=fedora
      VERSION_ID="2023"
      PRETTY_NAME="Amazon Linux 2023.6.20241121"
      END
      echo 'Amazon Linux release 2023.6.20241121 (Amazon Linux)' > /etc/system-release
      echo 'Amazon Linux release 2023.6.20241121 (Amazon Linux)' > /etc/amazon-linux-release
  - name: Amazon Linux 2
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Amazon Linux"
      VERSION=2
      ID=amzn
      ID_LIKE="centos rhel fedora"
      VERSION_ID="2"
      PRETTY_NAME="Amazon Linux 2"
      END
      echo 'Amazon Linux release 2 (Karoo)' > /etc/system-release
  - name: Alpine
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Alpine Linux"
      ID=alpine
      VERSION_ID="3.20.3"
      PRETTY_NAME="Alpine Linux v3.20"
      END
      echo '3.20.3' > /etc/alpine-release
  - name: Arch
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Arch Linux"
      PRETTY_NAME="Arch Linux"
      ID=arch
      BUILD_ID=rolling
      END
      touch /etc/arch-release
  - name: Arch in a container
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="Arch Linux"
      PRETTY_NAME="Arch Linux"
      ID=arch
      BUILD_ID=rolling
      VERSION_ID="20241124.0.282387"
      END
      touch /etc/arch-release
  - name: openSUSE Leap
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="openSUSE Leap"
      VERSION=15.6
      ID=opensuse-leap
      ID_LIKE="suse opensuse"
      VERSION_ID="15.6"
      PRETTY_NAME="openSUSE Leap 15.6"
      END
  - name: SLES
    args: { filter: ["distribution*", os_family] }
    given: |
      rm -f /etc/*-release /etc/debian_version /usr/lib/os-release
      cat > /etc/os-release <<END
      NAME="SLES"
      VERSION=15-SP5
      VERSION_ID="15.5"
      PRETTY_NAME="SUSE Linux Enterprise Server 15 SP5"
      ID=sles
      ID_LIKE=suse
      END
