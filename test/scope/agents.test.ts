import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startServer } from '../support/server.ts';
import { scratch } from '../support/towline.ts';
import { PASSWORD, play, vaulted } from './fleet.ts';

test('real agents run a play on localhost, read part of a vault, and share what one of them registered', async () => {
  const out = scratch({ password: PASSWORD });
  const server = await startServer(['--vault-password-file', `${out}/password`]);
  const project = scratch({
    hosts: 'first\nsecond\n',
    'towline.yml': '{localhost_plays: each-host, exports: [made]}',
    'vars/secret.yml': vaulted('used: one\nunused: two'),
    'site.yml':
      play('localhost', 'set_fact: {early: zero}') +
      play(
        'all',
        '{include_vars: secret.yml, register: loaded}',
        '{command: "echo by {{ inventory_hostname }}", run_once: true, register: made, changed_when: false}',
        `copy: {content: "{{ hostvars.localhost.early }} {{ used }} {{ made.stdout }}", dest: "${out}/{{ inventory_hostname }}"}`,
      ),
  });
  await server.run('publish', '--all', project);
  const [first, second] = await Promise.all([server.enrol('first'), server.enrol('second')]);
  await second.once();
  expect((await server.status()).second.status).toBe('waiting');
  expect(await first.once()).toMatchObject({ code: 0 });
  await expect.poll(async () => (await second.once()).code, { timeout: 20_000 }).toBe(0);
  expect(readFileSync(`${out}/second`, 'utf8')).toBe('zero one by first');
  expect((await server.status()).second.recap).toMatchObject({ ok: 3, changed: 1, skipped: 1 });
}, 60_000);
