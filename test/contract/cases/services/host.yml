independent: true
setup: |
  cd /usr/lib/systemd/system
  printf '[Service]\nExecStart=sleep 1d\nExecReload=true\n' | tee tl-static.service >tl.service
  printf '[Install]\nWantedBy=multi-user.target\n' >>tl.service
  cp tl.service tl@.service
  printf '[Service]\nExecStart=sleep 1d\n[Install]\nAlso=tl.service\n' >tl-indirect.service
  printf '[Timer]\nOnCalendar=2099-01-01\n[Install]\nWantedBy=timers.target\n' >tl.timer
  printf '[Service]\nType=oneshot\nExecStart=false\n' >tl-fails.service
  printf '[Service]\n' >tl-bad.service
  cp tl.service ../user/
  cat >/etc/init.d/old <<'END'
  #!/bin/sh
  ### BEGIN INIT INFO
  # Provides: old
  # Required-Start:
  # Required-Stop:
  # Default-Start: 2 3 4 5
  # Default-Stop: 0 1 6
  ### END INIT INFO
  case $1 in
  status) test -e /run/old || exit 3; exit;;
  start) touch /run/old;;
  stop) rm -f /run/old;;
  esac
  echo "$@" >>/run/old.log
  END
  cat >/usr/local/bin/afresh <<'END'
  #!/bin/sh
  systemctl stop 'tl*' old 2>/dev/null
  find /etc/systemd /run/systemd/system /etc/rc?.d \( -name 'tl[.@-]*' -o -name '???old' \) -delete
  rm -f /run/old /run/old.log
  systemctl daemon-reload
  systemctl reset-failed
  END
  # Debian's `service` would hand the script to systemd, as on a host with SysV init it does not.
  sed -i '2i [ "$1" != old ] || exec /etc/init.d/"$@"' /usr/sbin/service
  chmod 755 /etc/init.d/old /usr/local/bin/afresh
