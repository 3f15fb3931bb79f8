given: gem uninstall -q -a tiny; true
probe: gem list -e tiny; ls ~/.local/share/gem/ruby/*/gems /var/lib/gems/*/gems 2>/dev/null | grep -c tiny; gem contents tiny
cases:
  - name: installs a file for the user
    args: {name: tiny, gem_source: /opt/gems/tiny-1.0.gem}
  - name: installs a version for everyone
    args: {name: tiny, version: '1.0', repository: 'http://127.0.0.1:8808', user_install: false}
  - name: removes
    given: gem install -l /opt/gems/tiny-1.0.gem /opt/gems/tiny-1.2.gem
    args: {name: tiny, state: absent, user_install: false}
