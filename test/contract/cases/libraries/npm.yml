given: rm -rf ../app /usr/local/lib/node_modules
probe: cat ../app/node_modules/*/package.json /usr/local/lib/node_modules/*/package.json 2>/dev/null
cases:
  - { name: a version, reads: true, args: { name: tl-one, version: 1.0.0, path: /srv/contract/app } }
  - { name: latest for the host, given: rm -rf ../app; npm i -g tl-one@1.0.0, args: { name: tl-one, global: true, state: latest } }
  - name: what a project needs
    reads: true
    given: rm -rf ../app /usr/local/lib/node_modules; mkdir ../app; echo '{"dependencies":{"tl-one":"^1"}}' >../app/package.json
    args: { path: /srv/contract/app }
  - { name: removes, given: rm -rf ../app; npm i -g tl-one, args: { name: tl-one, global: true, state: absent } }
  - { name: no path, args: { name: tl-one } }
