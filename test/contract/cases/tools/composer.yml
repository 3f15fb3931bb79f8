given: |
  mkdir lib; echo '{"name": "a/lib", "version": "1.0.0"}' > lib/composer.json
  echo '{"repositories": [{"type": "path", "url": "lib"}, {"packagist.org": false}], "require": {"a/lib": "*"}, "config": {"autoloader-suffix": "x"}}' > composer.json
cases:
  - name: installs
    task: &allowed {environment: {COMPOSER_ALLOW_SUPERUSER: "1", COMPOSER_HOME: /tmp/composer}}
    args: {working_dir: '{{ dir }}'}
  - name: runs a command that takes few options
    task: *allowed
    args: {working_dir: '{{ dir }}', command: dump-autoload, classmap_authoritative: true}
  - name: fails with composer
    ignore: [check]
    task: *allowed
    args: {working_dir: '{{ dir }}', command: require, arguments: 'a/nothing:1'}
