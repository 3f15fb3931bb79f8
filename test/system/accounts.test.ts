import { afterAll, beforeAll, expect, test } from 'vitest';
import { boot, playOf } from './hosts.ts';

const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f';

const host = await boot('accounts');
afterAll(() => host.down());

beforeAll(() =>
  host.sh(`
    useradd -m ana; useradd -m bo
    mkdir -m 700 /srv/private; echo untouched > /srv/private/authorized_keys
    su ana -c 'ln -s /srv/private ~/.ssh'
    su bo -c 'mkdir ~/.ssh; cd ~/.ssh; for name in authorized_keys known_hosts key; do ln -s /srv/private/authorized_keys $name; done'
    for tool in useradd usermod chpasswd ssh-keygen; do
      printf '#!/bin/sh\\necho %s "$@" >> /srv/arguments\\nexec %s "$@"\\n' $tool $(command -v $tool) > /srv/wrapper
      install /srv/wrapper /usr/local/sbin/$tool
    done`),
);

function apply(tasks) {
  host.write('/srv/site.yml', playOf(tasks));
  return host.attempt('cd /srv; towline apply -v --diff -c local -i localhost, site.yml 2>&1');
}

test.each([
  ['authorized_key', { user: 'ana', key: KEY }],
  ['authorized_key', { user: 'bo', key: KEY }],
  ['authorized_key', { user: 'bo', key: KEY, follow: true }],
  ['known_hosts', { path: '/home/bo/.ssh/known_hosts', name: 'a.test', key: `a.test ${KEY}` }],
  ['user', { name: 'ana', generate_ssh_key: true, ssh_key_type: 'ed25519' }],
  ['user', { name: 'bo', home: '/home/ana/.ssh/home' }],
  ['openssh_keypair', { path: '/home/ana/.ssh/key', type: 'ed25519' }],
  ['openssh_keypair', { path: '/home/bo/.ssh/key', type: 'ed25519', owner: 'bo' }],
])("%s %j does not follow a user's link", async (module, args) => {
  const state = () => host.sh('cd /srv/private; stat -c "%n %a %U" . *; cat authorized_keys; getent passwd ana bo');
  const before = await state();
  const { code, stdout } = await apply([{ [module]: args }]);
  expect(stdout).toContain('could have planted');
  expect([code, await state()]).toEqual([2, before]);
});

test('no hash or passphrase is in any arguments, or in the output', async () => {
  const { code, stdout } = await apply([
    { user: { name: 'cy', password: '$6$salt$firstsecret', generate_ssh_key: true, ssh_key_passphrase: 'keysecret' } },
    { user: { name: 'cy', password: '$6$salt$secondsecret', comment: 'Cy' } },
    { openssh_keypair: { path: '/home/cy/.ssh/id_rsa', size: 3072, passphrase: 'keysecret' } },
  ]);
  expect(code, stdout).toBe(0);
  expect(host.read('/etc/shadow')).toContain('cy:$6$salt$secondsecret:');
  const commands = host.read('/srv/arguments');
  for (const tool of ['useradd', 'usermod', 'chpasswd', 'ssh-keygen']) expect(commands).toContain(tool);
  expect(commands + stdout).not.toContain('secret');
});

test("a password cannot reach another account's line", async () => {
  const before = host.read('/etc/shadow');
  const { code, stdout } = await apply([{ user: { name: 'ana', password: '*\nbo:' } }]);
  expect(stdout).toContain('password cannot hold a colon or a line break');
  expect([code, host.read('/etc/shadow')]).toEqual([2, before]);
});
