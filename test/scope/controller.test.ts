import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch, towline } from '../support/towline.ts';
import { PASSWORD } from '../support/vault.ts';
import { failure, fleet, inline, play, say } from './fleet.ts';

const hosts = '[web]\nweb1\nweb2\n';
const refusal = (text) => failure(text, 'failed|stopped');
const project = (site, settings = '', more = {}) =>
  fleet({ hosts, 'site.yml': site, 'towline.yml': settings, ...more });

test.each([
  ['{command: "true", changed_when: false, delegate_to: localhost}', 'meant for a controller'],
  ['{command: "true", changed_when: false, connection: local}', 'meant for a controller'],
  ['{ping: {}, delegate_to: web2}', 'cannot delegate a task to web2'],
  ['fetch: src=/etc/hostname dest=/nowhere', 'meant for a controller'],
  ['add_host: name=new', 'add_host cannot'],
  ['no_such_module: {}', 'no_such_module'],
])('check and the host both refuse %s', async (task, message) => {
  const { run, check } = await project(play('web1', task));
  expect(check()).toEqual([expect.stringMatching(new RegExp(`^error site.yml:4 .*${message}`))]);
  expect(await run('web1')).toEqual([refusal(message)]);
});

test('what is unsupported is no error behind a when that may be false', async () => {
  const { check } = await project(
    play('web', '{nothing: {}, when: false}', '{nothing: {}, when: ansible_os_family == "Suse"}'),
  );
  expect(check()).toEqual(["warning site.yml:5 the module 'nothing' is not supported"]);
});

test('portable tasks, listed tasks and a delegation to itself run on each host', async () => {
  const site = play(
    'web',
    '{stat: {path: "{{ playbook_dir }}/a.txt"}, register: s, delegate_to: localhost, run_once: true}',
    '{name: mine, command: echo hi, changed_when: false, register: c, delegate_to: localhost}',
    say('s.stat.size ~ c.stdout ~ ansible_play_hosts_all', 'delegate_to: "{{ inventory_hostname }}"'),
  );
  const { run, check } = await project(site, 'delegate_locally: [mine]', { 'a.txt': 'abc' });
  expect(await run('web2')).toEqual(["3hi['web1', 'web2']"]);
  expect(check().filter((line) => !line.startsWith('note'))).toEqual([]);
});

test("run_once runs on the first host, and its result is the others' only if exported", async () => {
  const site = play('web', '{command: echo one, changed_when: false, register: r, run_once: true}', say('r.stdout'));
  const bare = await project(site);
  expect([await bare.run('web1'), await bare.run('web2')]).toEqual([['one'], ['skipped', refusal('exports: \\[r\\]')]]);
  const shared = await fleet(
    { hosts, 'site.yml': site, 'towline.yml': 'exports: [r]' },
    { exports: { web1: { r: { stdout: 'one' } } } },
  );
  expect(await shared.run('web2')).toEqual(['skipped', 'one']);
});

test('plays on localhost run on each host if all are such, and in a mix as towline.yml says', async () => {
  const local = play('localhost', 'set_fact: {n: 1}', say('inventory_hostname ~ v'));
  const mixed = local + play('web', say('hostvars.localhost.v'));
  const variables = { 'group_vars/all': `v: ${inline('!')}` };
  expect(await (await project(local, '', variables)).run('unlisted')).toEqual(['localhost!']);
  expect((await project(mixed, '', { 'group_vars/all': 'v: 1' })).check()).toEqual([
    'error site.yml:1 this play is for a controller, and others are not',
  ]);
  expect(await (await project(mixed, 'localhost_plays: each-host', variables)).run('web1')).toEqual([
    'localhost!',
    '!',
  ]);
  expect(await (await project(mixed, 'localhost_plays: skip', { 'group_vars/all': 'v: 1' })).run('web1')).toEqual([
    '1',
  ]);
});

test('the environment, outside files and pipes must be declared', async () => {
  const file = `${scratch({ key: 'outside' })}/key`;
  vi.stubEnv('DEPLOY_TOKEN', 'captured');
  onTestFinished(() => vi.unstubAllEnvs());
  for (const [lookup, said] of [
    ["'env', 'DEPLOY_TOKEN'", 'captured'],
    [`'file', '${file}'`, 'outside'],
    ["'pipe', 'echo piped'", 'piped'],
  ]) {
    const site = play('web', say(`lookup(${lookup}) | default('')`));
    const bare = await project(site);
    expect([await bare.run('web1'), bare.check()]).toEqual([
      [refusal('towline.yml')],
      [expect.stringMatching(/^warning site.yml:4 .*controller/)],
    ]);
    expect(
      await (await project(site, `{inputs: {env: [DEPLOY_TOKEN], files: [${file}]}, pipes: ['echo *']}`)).run('web1'),
    ).toEqual([said]);
  }
});

test('a prompt takes its default or -e, and is refused without them', async () => {
  const site = (prompt) => `${play('web', say('v'))}  vars_prompt: [{name: v, ${prompt}}]`;
  expect(await (await project(site('default: d'))).run('web1')).toEqual(['d']);
  expect(await (await project(site(''))).run('web1')).toEqual([refusal('nobody can answer')]);
  expect(await (await fleet({ hosts, 'site.yml': site('') }, { flags: { extraVars: ['v=e'] } })).run('web1')).toEqual([
    'e',
  ]);
});

test('check finds what would misbehave unattended', async () => {
  const site = `${play(
    'web',
    '{file: {path: /x, mode: 644}, notify: restrat}',
    '{file: {path: /x, mode: 0644}}',
    'command: make',
    'template: {src: t.j2, dest: /x}',
    `user: {name: u, password: "{{ 'p' | password_hash('sha512') | no_such }}"}`,
  )}  handlers:\n    - {name: restart, ping: {}}\n    - {name: restart, ping: {data: x}}`;
  expect((await project(site, '', { 'templates/t.j2': '\n{{ ansible_date_time.iso8601 }}' })).check()).toEqual(
    [
      /^warning site.yml:4 mode: 644 is a decimal/,
      /^warning site.yml:4 no handler answers to 'restrat'/,
      /^warning site.yml:8 the filter 'no_such'/,
      /^warning site.yml:8 .*random salt/,
      /^warning site.yml:11 notifying 'restart' runs the handler at site.yml:10/,
      /^warning templates.t.j2:2 this puts the time/,
      /^note site.yml:6 .*then held/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('the commands name a secret and its line, and never show it', async () => {
  const cwd = scratch({
    hosts,
    pw: PASSWORD,
    'group_vars/web': `token: ${inline('MARK')}`,
    'site.yml': play('web', say('token'), 'add_host: name=x'),
  });
  const explained = await towline(['explain', 'web1', '--vault-password-file', 'pw'], { cwd });
  expect(explained.stdout).toContain('Secrets:\n  token  for site.yml:4\n');
  const checked = await towline(['check', '--vault-password-file', 'pw'], { cwd });
  expect([checked.code, checked.stdout]).toEqual([1, expect.stringContaining('site.yml:5: add_host cannot')]);
  expect(JSON.stringify([explained, checked])).not.toContain('MARK');
});

test("a task's action plugin goes to its hosts, and counts as Python whatever its module is", async () => {
  const files = { 'library/own': '#!/bin/sh\n', 'action_plugins/own.py': 'MARKplugin' };
  const site = play('web1', 'own: {}') + play('web2', 'ping: {}');
  expect((await project(site, '', files)).check()).toContainEqual(
    expect.stringMatching(/^error .*'own' is not supported/),
  );
  const allowed = await project(site, 'python_modules: true', files);
  expect([allowed.marks('web1'), allowed.marks('web2')]).toEqual([['MARKplugin'], []]);
});

test('other files under action_plugins hide no module', async () => {
  const { run } = await project(play('web', 'ping: {}', say('1')), '', {
    'action_plugins/lib/ping.py': '',
    'action_plugins/debug.md': '',
  });
  expect(await run('web1')).toEqual(['1']);
});

test.each([
  'with_fileglob: "OUT/*"',
  'with_first_found: [{files: [OUT/made], skip: true}]',
  `when: "query('fileglob', 'OUT/*') | length > 0"`,
])('what lies outside the project is not taken for missing: %s', async (keyword) => {
  const out = scratch();
  const site = play(
    'web',
    `{name: make, file: {path: ${out}, state: directory}, delegate_to: localhost}`,
    `{name: make, copy: {content: x, dest: ${out}/made}, delegate_to: localhost}`,
    say('key', `${keyword.replace('OUT', out)}, vars: {key: ${inline('opened')}}`),
  );
  expect(await (await project(site, 'delegate_locally: [make]')).run('web1')).toEqual(['opened']);
});
