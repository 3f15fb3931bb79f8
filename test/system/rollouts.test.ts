import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { startServer } from '../support/server.ts';
import { scratch } from '../support/towline.ts';
import { PASSWORD, vaulted } from '../support/vault.ts';

const PATIENCE = { timeout: 120_000, interval: 500 };

/** Real agents, each of which writes only to its own folder under `out`. */
async function fleetOf(count, args = []) {
  const [server, out] = [await startServer(args), scratch()];
  // A report carries diffs only of files that anyone may read.
  chmodSync(out, 0o755);
  const names = Array.from({ length: count }, (_, index) => `web${index + 1}`);
  const project = (version, tasks = '', files = {}) =>
    scratch({
      'inventory.ini': `[web]\nweb[1:${count}]\n`,
      'site.yml': `
- hosts: web
  gather_facts: false
  vars: {home: "${out}/{{ inventory_hostname }}"}
  tasks:
    - {name: Folder, file: {path: "{{ home }}", state: directory, mode: "0755"}}
    - {name: Version, copy: {content: "${version}\\n", dest: "{{ home }}/version", mode: "0644"}, notify: Reload}
${tasks}
  handlers:
    - {name: Reload, copy: {content: "${version}", dest: "{{ home }}/reloaded", mode: "0644"}}
`,
      ...files,
    });
  const versions = () => names.map((name) => readFileSync(join(out, name, 'version'), 'utf8').trim());
  await server.run('publish', project('one'));
  for (const name of names) (await server.enrol(name)).start();
  await vi.waitFor(
    async () => expect(Object.values(await server.status()).filter(({ recap }) => recap)).toHaveLength(count),
    PATIENCE,
  );
  return { server, out, project, versions };
}

test('among ten hosts a bad revision reaches one and stops, and the next good one reaches all', async () => {
  const { server, project, versions } = await fleetOf(10);
  const bad = await server.attempt('publish', '--wait', project('bad', '    - fail: {msg: no good}'));
  expect([bad.code, bad.stdout]).toEqual([2, expect.stringMatching(/no good[\s\S]*is halted: web\d+ failed/)]);
  expect((await server.attempt('converge', 'all', '--wait')).code).toBe(2);
  expect(versions().sort()).toEqual(['bad', ...Array(9).fill('one')]);

  expect(await server.run('publish', '--wait', project('two'))).toMatch(/is rolled out \(10 of 10 hosts done\)/);
  expect(versions()).toEqual(Array(10).fill('two'));
  await server.run('rollback', '--wait');
  expect(versions()).toEqual(Array(10).fill('one'));
});

test('a plan changes and reveals nothing, and predicts what the publish then does', async () => {
  const password = join(scratch({ password: PASSWORD }), 'password');
  const { server, out, project, versions } = await fleetOf(2, ['--vault-password-file', password]);
  const tasks = `
    - {name: Only one, lineinfile: {path: "{{ home }}/extra", line: hello, create: true, mode: "0644"}, when: "inventory_hostname == 'web2'"}
    - {name: Forced, file: {path: "{{ home }}/forced", state: directory}, check_mode: false}
    - {name: Derive, set_fact: {derived: "{{ key | lower }}"}}
    - {name: Key, copy: {content: "{{ derived }}", dest: "{{ home }}/key"}}`;
  const vault = vaulted('key: MARKER\n');
  const next = project('two', tasks, { 'group_vars/web.yml': vault });

  const printed = await server.run('plan', '--json', next);
  const named = (kind) => JSON.parse(printed).entries.filter((entry) => entry.kind === kind);
  expect([versions(), existsSync(join(out, 'web1/forced')), /marker/i.test(printed)]).toEqual([
    ['one', 'one'],
    false,
    false,
  ]);
  expect(named('secret')).toMatchObject([{ name: 'key', hosts: ['web1', 'web2'] }]);
  expect(named('unpredicted').map(({ name }) => name)).toEqual(['Forced', 'Derive', 'Key']);
  expect(named('handler')).toMatchObject([{ name: 'Reload', hosts: ['web1', 'web2'] }]);
  const predicted = named('change').flatMap(({ name, detail, hosts }) => hosts.map((host) => [host, name, detail]));

  await server.run('publish', '--wait', next);
  const made = [];
  for (const { host, last_run } of Object.values(await server.status())) {
    const { tasks: ran } = JSON.parse(await server.run('runs', '--id', String(last_run.id), '--json'));
    const changed = ran.filter(
      ({ status, handler, name }) => status === 'changed' && !handler && !['Forced', 'Key'].includes(name),
    );
    made.push(...changed.map(({ name, diff }) => [host, name, diff]));
  }
  expect(predicted).toHaveLength(3);
  expect(predicted[0][2]).toContain('-one\n+two');
  expect(predicted.sort()).toEqual(made.sort());
});
