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
  case $* in
  *none*) exit 1;;
  -n*) ;;
  -r*) sed -i "/^$2 /d" /proc/modules;;
  *) echo "$* (live)" | tr - _ >> /proc/modules;;
  esac
  END
  chmod +x /usr/local/sbin/modprobe
