import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/towline.ts';
import { vaulted } from '../support/vault.ts';
import { failure, fleet, inline, play, say } from './fleet.ts';

const base = {
  hosts: '[web]\nweb1\nweb2\n[db]\ndb1\n',
  'group_vars/all/vault.yml': vaulted('a: MARKa\nb: MARKb\nkeys: {web1: MARK1, web2: MARK2}'),
};
const project = (site, more = {}) => fleet({ ...base, 'site.yml': site, ...more });
/** Only the host knows `me.msg`. */
const ME = '{debug: {msg: web2}, register: me}';
/** The line of a vault that holds its salt. */
const saltOf = (vault) => vault.split('\n')[1];
const block = (vault, indent) => `!vault |\n${vault.trimEnd().replace(/^/gm, ' '.repeat(indent))}`;

test('no ciphertext is sent, so a host has nothing to try passwords on', async () => {
  const [used, unused, old, unloaded, quoted, listed] = ['one', 'two', '3', '4', 'five', 'six'].map(vaulted);
  const { run, sent } = await project(
    `${play('web', 'import_role: {name: r}', say('q ~ v'), 'fail: {}')}  vars: {q: !vault ${JSON.stringify(quoted)}}`,
    {
      'roles/r/defaults/main.yml': `v: ${block(listed, 2)}`,
      'roles/r/tasks/main.yml': `- debug: {msg: "{{ used }}"}
  vars:
    used: ${block(used, 6)}
    unused: ${block(unused, 6)}
${old.replace(/^/gm, '# ')}`,
      'roles/r/tasks/other.yml': `- debug:\n    msg: ${block(unloaded, 6)}`,
    },
  );
  expect(await run('web1')).toEqual(['one', 'fivesix', failure('site.yml:6')]);
  expect(
    [used, unused, old, unloaded, quoted, listed].map(saltOf).filter((salt) => sent('web1').includes(salt)),
  ).toEqual([]);
});

test('ciphertext that a task writes as text, or copies, stays as it is', async () => {
  const [vault, out] = [vaulted('text'), scratch()];
  const tasks = `- copy: {content: ${JSON.stringify(vault)}, dest: ${out}/text}\n  vars: {v: ${inline('x')}}`;
  const own = `- ${say('v', `vars: {v: ${inline('both')}}`)}`;
  const site = play('web', 'import_tasks: t.yml', 'import_tasks: own.yml', `copy: {src: own.yml, dest: ${out}/own}`);
  expect(await (await project(site, { 't.yml': tasks, 'own.yml': own })).run('web1')).toEqual(['both']);
  expect(['text', 'own'].map((name) => readFileSync(`${out}/${name}`, 'utf8'))).toEqual([vault, own]);
});

test('digits after an escape are not taken for ciphertext', async () => {
  const digits = '1234567890'.repeat(4);
  const { run } = await project(play('web', `{debug: {msg: "\\u00e9${digits}"}, vars: {v: ${inline('x')}}}`));
  expect(await run('web1')).toEqual([`é${digits}`]);
});

test("a connection password in a play's, role's or task's vars is not sent", async () => {
  const site = `- hosts: web
  gather_facts: false
  vars:
    ansible_become_pass: MARKplay # comment
    ansible_doas_pass: >
      MARKfolded
    ansible_dzdo_pass: "MARK{{ a }}"
  roles: [{role: r, ansible_ssh_pass: 'MARKrole'}]
  tasks:
    - {debug: {msg: {ansible_password: data}}, vars: {ansible_password: MARKtask}}
    - ${say('ansible_become_pass')}`;
  const { marks, run } = await project(site, { 'roles/r/vars/unloaded.yml': 'ansible_pbrun_pass: MARKunloaded' });
  expect([marks('web1'), await run('web1')]).toEqual([[], ["{'ansible_password': 'data'}", failure('site.yml:4')]]);
});

test("other hosts' plays are blanked when each dash has a line of its own, and beside plays that share an anchor", async () => {
  const dashes = (play('db', say("'MARKdb'")) + play('web', say('1'))).replace(/^- /gm, '-\n  ');
  const anchors = `${play('db', say("'MARKdb'"))}- {hosts: db, tasks: &all [debug: msg=1]}\n- {hosts: web, gather_facts: false, tasks: *all}`;
  for (const site of [dashes, anchors]) {
    const { marks, run } = await project(site);
    expect([marks('web1'), await run('web1')]).toEqual([[], ['1']]);
  }
});

test.each([
  [
    "the first host's vars_files, with a run_once set_fact",
    `${play('web', '{set_fact: {x: 1}, run_once: true}', 'include_tasks: t.yml')}  vars_files: ["vars/{{ inventory_hostname }}.yml"]`,
    { 'vars/web1.yml': 'v: MARKweb1', 'vars/web2.yml': 'v: 2', 't.yml': '[]' },
  ],
  [
    "another host's include that does not load",
    play('web', '{include_tasks: "{{ inventory_hostname }}.yml", when: ansible_kernel}'),
    { 'web1.yml': vaulted('MARKweb1: no tasks'), 'web2.yml': '[]' },
  ],
  [
    "a run_once task's secret, after a group_by for other plays",
    play('web', 'group_by: key=other', '{command: "echo {{ a }}", run_once: true}'),
    {},
  ],
  [
    'the folder that an empty name comes to',
    play(
      'web',
      ME,
      say("lookup('file', me.key | default(''))"),
      'template: {src: "{{ me.key | default(\'\') }}", dest: /x}',
    ),
    { 'files/web1.key': vaulted('MARKfile'), 'templates/web1.j2': vaulted('MARKtemplate') },
  ],
  [
    "a guess outside the task's own folders",
    play(
      'web',
      ME,
      ...['certs/{{ me.msg }}', '{{ playbook_dir }}/roles/db/files/{{ me.msg }}', 'key-{{ me.msg }}'].map(
        (src) => `copy: {src: "${src}", dest: /x}`,
      ),
    ),
    { 'certs/web1': 'MARKcert', 'roles/db/files/key': 'MARKrole', 'key-web1': 'MARKtop' },
  ],
  [
    'a !vault value in a file that a guess fits',
    play('web', ME, 'include_vars: "{{ me.msg }}.yml"', 'include_tasks: "tasks/{{ me.msg }}.yml"', say('v')),
    { 'vars/web1.yml': `v: ${inline('MARKvars')}`, 'tasks/web1.yml': `- debug: {msg: ${inline('MARKtasks')}}` },
  ],
  [
    'the vault of a group that a guess fits',
    play('web', ME, 'group_by: key={{ me.msg }}', say('v')),
    { 'group_vars/production/vault.yml': vaulted('v: MARKproduction') },
  ],
  [
    'a secret behind a variable whose name is guessed',
    play('web', ME, say("vars['key_' ~ me.msg]")),
    {
      'group_vars/all/keys.yml': `key_web1: "{{ a }}"\nkey_db1: "{{ lookup('file', 'db1.key') }}"`,
      'db1.key': vaulted('MARKfile'),
    },
  ],
  [
    "a peer's variable that reads a vault, a password's file or its host_vars",
    play('db', say("lookup('password', 'pw')")) +
      play('web', ...[1, 2, 3, 4, 5, 6, 7].map((n) => say(`hostvars.db1.v${n}`))),
    {
      'host_vars/db1': [
        "'file', 'k'",
        "'template', 'k'",
        "'unvault', 'k'",
        "'ini', 'k', file='k', section='s'",
        "'file', 'pw'",
        "'file', 'host_vars/db1'",
        "'password', 'pw'",
      ]
        .map((lookup, index) => `v${index + 1}: "{{ lookup(${lookup}) }}"\n`)
        .concat('ansible_password: MARKlogin')
        .join(''),
      k: vaulted('[s]\nk=MARKk'),
      pw: 'MARKpw',
    },
  ],
])('%s does not reach a host', async (_, site, files) => {
  const { marks } = await project(site, files);
  marks('web1');
  expect(marks('web2')).toEqual([]);
});

test("each inventory's hosts get the files beside it alone", async () => {
  const { marks } = await fleet(
    {
      'a/hosts': 'web1',
      'a/key': vaulted('MARK1'),
      'b/hosts': 'web2',
      'b/key': vaulted('MARK2'),
      'site.yml': play('all', say("lookup('file', inventory_dir ~ '/key')")),
    },
    { flags: { inventory: ['a/hosts', 'b/hosts'] } },
  );
  expect([marks('web1'), marks('web2')]).toEqual([['MARK1'], ['MARK2']]);
});

test('to ask whether a secret dict has a key sends no other member', async () => {
  const { marks, run } = await project(
    play('all', say('keys[inventory_hostname]', 'when: inventory_hostname in keys')),
  );
  expect([await run('web1'), marks('web1'), await run('db1'), marks('db1')]).toEqual([
    ['MARK1'],
    ['MARK1'],
    ['skipped'],
    [],
  ]);
});

test('a group that group_by spells out gives its secrets', async () => {
  const { run } = await project(play('web', 'group_by: key=named', say('v')), { 'group_vars/named': vaulted('v: 1') });
  expect(await run('web2')).toEqual(['1']);
});

test('a grant opens what a guess does not, and what is granted is followed', async () => {
  const site = play(
    'web',
    ME,
    'group_by: key={{ me.msg }}_os',
    'include_vars: "other/{{ me.msg }}.yml"',
    say("v ~ w ~ vars['key_' ~ me.msg]"),
  );
  const files = {
    'other/web2.yml': `v: "{{ a }}"`,
    'group_vars/web2_os': `w: ${inline('MARKw')}`,
    'group_vars/web': 'key_web2: "{{ b }}"',
  };
  const bare = await project(site, files);
  expect([bare.marks('web2'), bare.check().filter((line) => line.startsWith('warning'))]).toEqual([
    [],
    [/:6 .*outside the task's own folders: other.web2.yml/, /:7 the secret 'w' of a group/, /:7 .*which variable/].map(
      (pattern) => expect.stringMatching(pattern),
    ),
  ]);
  const grants = "grants: [{to: web2, files: [other], secrets: [w, 'key_*']}]";
  const granted = await project(site, { ...files, 'towline.yml': grants });
  expect([await granted.run('web2'), granted.marks('web1')]).toEqual([['web2', 'MARKaMARKwMARKb'], []]);
});

test('the reason for a secret or file tells of the guess that led to it, unless it is needed anyway', async () => {
  const site =
    play(
      'web',
      ME,
      'template: {src: "{{ me.msg }}.j2", dest: /x}',
      'include_vars: "{{ me.msg }}"',
      'group_by: key={{ me.msg }}',
      say('b ~ v'),
    ) + play('Debian', say('keys.web1'));
  const { shares, check } = await project(site, {
    'templates/db1.j2': '{{ b }}\n{{ a }}',
    'vars/x': 'v: "{{ c }}"',
    'group_vars/web': `c: ${inline('c')}`,
  });
  const { secrets, files } = shares.of('web1');
  expect(Object.fromEntries(secrets.map(({ name, because }) => [name, because]))).toEqual({
    a: 'templates/db1.j2:2, since only the host knows the path at site.yml:5',
    b: 'site.yml:8',
    c: 'vars/x:1, since only the host knows the path at site.yml:6',
    keys: 'site.yml:12, since only the host knows the group at site.yml:7',
  });
  expect(files.get('templates/db1.j2')).toBe('site.yml:5, since only the host knows the path there');
  expect(check()).toContainEqual(
    expect.stringMatching(/^warning site.yml:5 .*every file that fits, such as templates.db1/),
  );
});

test.each([
  ['an import', 'import_tasks: roles/r/tasks/main.yml'],
  ['a role', 'import_role: {name: r}'],
])('encrypted tasks behind %s with a false condition are counted, and not sent', async (_, brings) => {
  const tasks = `- {name: MARKname, debug: {msg: MARKargument}, register: one, vars: {v: MARKvariable}}
- meta: noop
- block: [{debug: {msg: "{{ item }}"}, loop: [MARKitem]}]
  always: [{debug: {msg: MARKalways}}]
- {debug: {msg: MARKnever}, tags: never}
`;
  const { run, marks } = await project(
    play('web', `{${brings}, when: "inventory_hostname == 'web1'"}`, say('one is skipped')),
    { 'roles/r/tasks/main.yml': '- import_tasks: more.yml', 'roles/r/tasks/more.yml': vaulted(tasks) },
  );
  expect(await run('web1')).toEqual(['MARKargument', 'MARKitem', 'MARKalways', 'False']);
  expect(marks('web2')).toEqual([]);
  expect(await run('web2')).toEqual(['skipped', 'skipped', 'skipped', 'True']);
});

test.each([
  ['a condition on its variables', 'port > 0 and', '{debug: {msg: x}, vars: {port: 1}}', ['skipped']],
  ['a condition on its items', "item != 'b' and", '{debug: {msg: x}, loop: [a, b]}', ['skipped', 'skipped']],
  ['a registered loop', '', '{debug: {msg: x}, loop: [a, b], register: r}', ['skipped', 'skipped']],
  ['an import', '', '{import_tasks: "{{ name }}.yml", vars: {name: plain}}', ['skipped', 'skipped']],
])('encrypted tasks with %s are still skipped as they are written', async (_, more, task, expected) => {
  const site = play('web', `{import_tasks: t.yml, when: "${more} inventory_hostname == 'web1'"}`);
  const { run } = await project(site, { 't.yml': vaulted(`- ${task}`), 'plain.yml': '[ping: , ping: ]' });
  expect(await run('web2')).toEqual(expected);
});
