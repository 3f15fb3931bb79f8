import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch, towline } from '../support/towline.ts';
import { vaulted } from '../support/vault.ts';
import { failure, fleet, inline, play, say } from './fleet.ts';

const base = {
  hosts: '[web]\nweb1 n=1 only=first\nweb2 n=2\n[db]\ndb1\n',
  'group_vars/all/vault.yml': vaulted('a: MARKa\nb: MARKb'),
};
const project = (site, more = {}, reports = {}) => fleet({ ...base, 'site.yml': site, ...more }, reports);
const graver = (lines) => lines.filter((line) => !line.startsWith('note'));

test("ansible.cfg's tags reach the host", async () => {
  const config = '[defaults]\ninventory = hosts\n[tags]\nrun = safe\nskip = wipe';
  const { shares } = await project(play('web', say(1)), { 'ansible.cfg': config }, { flags: { skipTags: ['slow'] } });
  expect(shares.of('web1').content.run).toMatchObject({ tags: ['safe'], skipTags: ['slow', 'wipe'] });
});

test('only the first host runs what a run_once include brings, unless those tasks are placed one by one', async () => {
  const tasks = { 't.yml': `- ${say('a')}` };
  const own = await project(play('web', '{include_tasks: t.yml, run_once: true}'), tasks);
  expect([await own.run('web1'), await own.run('web2'), own.marks('web2')]).toEqual([['MARKa'], ['skipped'], []]);
  const inherited = await project(play('web', '{block: [include_tasks: t.yml], run_once: true}'), tasks);
  expect(await inherited.run('web2')).toEqual(['MARKa']);
});

test("other hosts need none of a run_once task's secrets, variables or earlier results", async () => {
  const once = 'run_once: true, changed_when: false';
  const { run, marks } = await project(
    play(
      'web',
      `{command: "echo {{ a }} {{ only }}", register: r, ${once}}`,
      `{command: "echo {{ item }}", loop: "{{ r.stdout_lines }}", when: r.rc == 0, ${once}}`,
      say("'done'"),
    ),
  );
  expect([await run('web1'), marks('web1')]).toEqual([['done'], ['MARKa']]);
  expect([await run('web2'), marks('web2')]).toEqual([['skipped', 'skipped', 'done'], []]);
});

test.each([
  ['{set_fact: {leader: "{{ inventory_hostname }}"}, run_once: true}', /^error .* 'leader' from web1 .* they differ/],
  ['{set_fact: {id: "{{ 99 | random }}"}, run_once: true}', /^warning .* they may differ/],
  ['{set_fact: {x: 1}, run_once: true, when: n == 1}', /^error .*`when`/],
  ['{meta: end_play, when: n == 1}', /^error .*`when`/],
  [`{block: [group_by: key=x, ${say('groups.x')}]}`, /^error .* which others group_by puts in 'x'/],
  [`{block: [group_by: key=db, ${say('groups.db')}]}`, /^warning .* which others group_by puts in 'db'/],
  ['{set_fact: {same: "{{ groups.web[0] }}"}, run_once: true}', /^$/],
  [`{block: [group_by: key=x, ${say('1', 'when: inventory_hostname in groups.x')}]}`, /^$/],
])('what hosts would silently disagree on is told: %s', async (task, told) => {
  expect(graver((await project(play('web', task))).check()).join()).toMatch(told);
});

test('run_once that a controller would repeat, or give to another host, is told', async () => {
  const once = '{ping: , run_once: true, name: h}';
  const { check } = await project(
    `${play('web', once)}  serial: 1\n${play('web', '{ping: , notify: h}')}  handlers: [${once}]`,
  );
  expect(graver(check())).toEqual([expect.stringMatching(/:4 .*each batch/), expect.stringMatching(/:10 .*notif/)]);
});

test("what a task sets for localhost is in localhost's hostvars", async () => {
  const set = '{set_fact: {v: 1}, delegate_to: localhost, delegate_facts: true}';
  const { run } = await project(
    play('web', set, say("hostvars.localhost.v | default('lost') ~ hostvars.localhost.g")),
    {
      'group_vars/all/g.yml': 'g: x',
    },
  );
  expect(await run('web2')).toEqual(['1x']);
});

test.each([
  ['package_facts: {}', 'ansible_facts.packages'],
  ['{set_fact: {"{{ item }}_ip": 1}, loop: [x]}', 'x_ip'],
  ['set_fact: {"{{ ansible_hostname }}_ip": 1}', 'x_ip'],
  ['set_fact: {lsn: 1, cacheable: true}', 'ansible_facts.lsn'],
])("what a peer's task gives is never just undefined: %s", async (task, key) => {
  const site = play('db', task) + play('web', say(`hostvars.db1.${key} | default('lost')`));
  expect(await (await project(site, {}, { facts: { db1: {} } })).run('web1')).toEqual([failure('exports')]);
});

test('an inventory variable that its host sets anew is told', async () => {
  const { check } = await project(play('web', 'set_fact: {n: 3}') + play('db', say('hostvars.web1.n')));
  expect(check()).toEqual([expect.stringMatching(/^warning site.yml:8 this reads the inventory's 'n' of web1/)]);
});

test('a vault that is copied with decrypt: false is never opened', async () => {
  const [key, out] = [vaulted('MARKkey'), `${scratch()}/key`];
  const { run, marks } = await project(play('web', `copy: {src: key, dest: ${out}, decrypt: false}`), { key });
  expect([await run('web1'), marks('web1'), readFileSync(out, 'utf8')]).toEqual([[], [], key]);
});

test('a condition that a variable holds is evaluated, with the secrets that it names', async () => {
  const { run } = await project(play('web', say('1', 'when: "{{ check }}"')), { 'group_vars/web': 'check: a != b' });
  expect(await run('web1')).toEqual(['1']);
});

test("a path that set_fact makes of inventory variables gets the host's own file, and no other", async () => {
  const site = play(
    'web',
    'set_fact: {me: "{{ inventory_hostname }}"}',
    '{set_fact: {key: "{{ me }}.{{ item }}"}, loop: [key]}',
    say("lookup('file', key) ~ lookup('template', me ~ '.j2')"),
  );
  const { run, marks } = await project(site, {
    'files/web1.key': vaulted('MARK1'),
    'files/web2.key': vaulted('MARK2'),
    'templates/web1.j2': '{{ a }}',
    'templates/web2.j2': '{{ b }}',
  });
  expect([marks('web1'), marks('web2'), await run('web2')]).toEqual([
    ['MARK1', 'MARKa'],
    ['MARK2', 'MARKb'],
    ['MARK2MARKb'],
  ]);
});

test("a role's !vault values that the host does not reach are not sent even encrypted", async () => {
  const { run, sent } = await project('- {hosts: web, gather_facts: false, roles: [r]}', {
    'roles/r/defaults/main.yml': `used: ${inline('one')}\nunused: ${inline('two')}\nplain: three`,
    'roles/r/vars/other.yml': `unloaded: ${inline('four')}`,
    'roles/r/tasks/main.yml': `- ${say('used ~ plain')}`,
  });
  expect(await run('web1')).toEqual(['onethree']);
  expect(sent('web1')).not.toMatch(/AES256(\n|\\n)\d/);
});

test('no finding, and no error that a report keeps, quotes a secret', async () => {
  const tasks = [
    say("lookup('pipe', 'echo ' ~ a | b64encode)"),
    say("lookup('env', a)"),
    say('{}[a]'),
    '{ping: , delegate_to: "{{ b }}"}',
    'include_tasks: "{{ a }}.yml"',
    '{ping: , notify: "{{ b }}"}',
  ];
  const { shares } = await project(play('web', ...tasks));
  const told = shares.of('web1').findings.map(({ message, hint }) => `${message} ${hint}`);
  expect(told).toHaveLength(5);
  for (const task of tasks.slice(0, 3))
    told.push(...(await (await project(play('web', task))).run('web1', 'publicError')));
  expect(told.slice(5)).toEqual(Array(3).fill(failure('site.yml:4')));
  expect(told.join('\n')).not.toMatch(/MARK|TUFSS/);
});

test('check tells every task and role that does not load, and goes on', async () => {
  const site = `${play('web', '{ping: , debug: }', 'import_tasks: gone.yml', 'no_such_module: {}')}  roles: [gone]`;
  const lines = (await project(site)).check().map((line) => line.split(' ', 2).join(' '));
  expect(lines).toEqual([4, 5, 6, 7].map((line) => `error site.yml:${line}`));
});

test('check tells of a random value that reaches a file through set_fact', async () => {
  const { check } = await project(play('web', 'set_fact: {port: "{{ 999 | random }}"}'));
  expect(check()).toEqual([expect.stringMatching(/^warning site.yml:4 this sets a variable to a random value/)]);
});

test('check goes on past a setting that is not supported, and gives the hint for each place', async () => {
  const cwd = scratch({
    'ansible.cfg': '[defaults]\nvars_plugins = plugins\n',
    'plugins/mine.py': '',
    hosts: 'web1',
    'site.yml': play('all', ...['one', 'two'].map((name) => `{name: ${name}, ping: , delegate_to: localhost}`)),
  });
  const { code, stdout } = await towline(['check'], { cwd });
  expect([code, stdout]).toEqual([1, expect.stringMatching(/ansible.cfg:2: the vars plugin.*"one".*"two"/s)]);
});
