independent: true
# A test host shares its kernel, so it gets a list of modules of its own and a modprobe that only edits that list.
setup: |
  mkdir -p /srv/proc /lib/modules/$(uname -r) /etc/modprobe.d
  echo kernel/net/some_net.ko > /lib/modules/$(uname -r)/modules.builtin
  mount --rbind --make-rprivate /proc /srv/proc
  mount -t tmpfs none /proc
  ln -s /srv/proc/* /proc
  rm -f /proc/modules
  cat > /usr/local/sbin/modprobe <<'END'
  #!/bin/sh
  case "$* " in
  *none*) exit 1;;
  *"-n "*) ;;
  -r*) sed -i "/^$2 /d" /proc/modules;;
  *) echo "$* (live)" | tr - _ >> /proc/modules;;
  esac
  END
  chmod +x /usr/local/sbin/modprobe
  # `pretend FIELD=VALUE...` empties /sys but for these DMI fields, and makes parts of /proc plain files.
  cat > /usr/local/sbin/pretend <<'END'
  #!/bin/sh -e
  mount -t tmpfs none /sys
  mkdir -p /sys/devices/virtual/dmi/id
  for field; do echo "${field#*=}" > "/sys/devices/virtual/dmi/id/${field%%=*}"; done
  rm -rf /proc/1 /proc/xen /proc/modules /proc/cpuinfo /proc/meminfo /proc/cmdline /run/systemd/container /dev/kvm
  mkdir /proc/1
  cp /srv/proc/cpuinfo /srv/proc/meminfo /proc
  END
  chmod +x /usr/local/sbin/pretend
