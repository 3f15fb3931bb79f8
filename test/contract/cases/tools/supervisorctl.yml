given: |
  printf '[program:%s]\ncommand=sleep 999\nstartsecs=0\nautostart=%s\n' up true down false a false b true > /etc/supervisor/conf.d/x.conf
  printf '[group:pair]\nprograms=a,b\n' >> /etc/supervisor/conf.d/x.conf
  systemctl reset-failed; systemctl restart supervisor
  until supervisorctl status up | grep -q RUNNING; do sleep 0.3; done
  printf '[program:new]\ncommand=sleep 999\nautostart=false\n' >> /etc/supervisor/conf.d/x.conf
probe: sleep 1; supervisorctl status | awk '{print $1, $2}'
cases:
  - name: starts a group
    args: {name: 'pair:', state: started}
  - name: stops all
    args: {name: all, state: stopped}
  - name: restarts
    args: {name: up, state: restarted}
  - name: adds
    args: {name: new, state: present}
  - name: removes
    args: {name: up, state: absent, stop_before_removing: true}
  - name: fails for an unknown program
    args: {name: nothing, state: started}
