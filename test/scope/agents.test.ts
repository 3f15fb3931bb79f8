import { chmodSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startServer } from '../support/server.ts';
import { scratch, writeFiles } from '../support/towline.ts';
import { PASSWORD, vaulted } from '../support/vault.ts';
import { play } from './fleet.ts';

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

test('no report shows a secret that another task, or an earlier revision, put in a world-readable file', async () => {
  const out = scratch({ password: PASSWORD });
  chmodSync(out, 0o755);
  const server = await startServer(['--vault-password-file', `${out}/password`]);
  const write = (content) => `copy: {content: "${content}\\n", dest: ${out}/conf, mode: '0644'}`;
  const project = scratch({ hosts: 'only\n', 'group_vars/all': vaulted('key: MARKkey') });
  const agent = await server.enrol('only');
  async function reportOf(...tasks) {
    writeFiles(project, { 'site.yml': play('all', ...tasks) });
    await server.run('publish', '--all', project);
    expect(await agent.once()).toMatchObject({ code: 0 });
    const [{ id }] = JSON.parse(await server.run('runs', 'only', '--json'));
    return server.run('runs', '--id', id, '--json');
  }
  expect(await reportOf(write('{{ key }}'), `lineinfile: {path: ${out}/conf, line: more}`)).not.toContain('MARK');
  expect(await reportOf(write('plain'))).not.toContain('MARK');
  expect(await reportOf(write('other'))).toContain('-plain');
}, 60_000);
