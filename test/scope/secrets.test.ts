import { expect, test } from 'vitest';
import { vaulted } from '../support/vault.ts';
import { failure, fleet, inline, play, say } from './fleet.ts';

const hosts = '[web]\nweb1\nweb2\n[db]\ndb1\n';
const vault = {
  hosts,
  'group_vars/all/vault.yml': vaulted('a: MARKa\nb: MARKb\nkeys: {web1: {k: MARK1}, web2: {k: MARK2}}'),
};

test('a secret goes only to hosts whose plays reach its name, through any chain', async () => {
  const { marks, run, shares } = await fleet({
    ...vault,
    'group_vars/all/vars.yml': 'password: "{{ a }}"',
    'roles/db/defaults/main.yml': 'url: "db:{{ password }}"',
    'roles/db/templates/outer.j2': '{% include "inner.j2" %}',
    'roles/db/templates/inner.j2': '{{ url }}',
    'roles/db/tasks/main.yml': `- ${say("lookup('template', 'outer.j2')")}`,
    'site.yml': `- {hosts: db, gather_facts: false, roles: [db]}\n${play('web', say('b'))}`,
  });
  expect([marks('db1'), marks('web1')]).toEqual([['MARKa'], ['MARKb']]);
  expect([await run('db1'), await run('web1')]).toEqual([['db:MARKa'], ['MARKb']]);
  expect(shares.of('db1').secrets).toEqual([{ name: 'a', because: 'group_vars/all/vars.yml:1' }]);
  expect(shares.of('web1').content.tree.files.map(({ path }) => path)).toEqual(['site.yml']);
  expect(marks('db1', new Set())).toEqual([]);
});

test.each([
  ['a when that the inventory settles', say('a', `when: "'db' in group_names"`), ['skipped'], []],
  [
    'a when that is false whatever the facts',
    say('a', `when: "ansible_hostname is undefined and inventory_hostname == 'db1'"`),
    ['skipped'],
    [],
  ],
  ['a when that only the host can tell', say('a', 'when: ansible_hostname is undefined'), ['MARKa'], ['MARKa']],
  ['a loop over a secret behind a false when', say('item', 'loop: "{{ [a] }}", when: false'), ['skipped'], []],
  ['a when that is false for every item', say('a', 'loop: [db1], when: item == inventory_hostname'), ['skipped'], []],
  [
    'a when that holds for one item',
    say('a', 'loop: [db1, web1], when: item == inventory_hostname'),
    ['skipped', 'MARKa'],
    ['MARKa'],
  ],
  ['a loop of no items', say('a', 'loop: "{{ mine | default([]) }}", environment: {B: "{{ b }}"}'), ['skipped'], []],
  ['a loop that only the host can count', say('a', 'loop: "{{ [now()] }}"'), ['MARKa'], ['MARKa']],
  [
    'the label of a skipped item',
    say('a', 'loop: [1], when: item == 2, loop_control: {label: "{{ b }}"}'),
    ['skipped'],
    ['MARKb'],
  ],
  [
    'a label behind a false when',
    say('a', 'loop: [1], when: false, loop_control: {label: "{{ b }}"}'),
    ['skipped'],
    [],
  ],
  ['the side of an inline if that is taken', say("a if 'db' in group_names else b"), ['MARKb'], ['MARKb']],
  [
    'the side of an if that is taken',
    `debug: {msg: "{% if inventory_hostname == 'web1' %}{{ a }}{% else %}{{ b }}{% endif %}"}`,
    ['MARKa'],
    ['MARKa'],
  ],
  [
    'an if on a list that the template fills',
    `{debug: {msg: "{% set _ = l.append(1) %}{{ a if l else '' }}"}, vars: {l: []}}`,
    ['MARKa'],
    ['MARKa'],
  ],
  ['a task tagged never', say('a', 'tags: never'), [], []],
  ['one member of a secret dict', say('keys[inventory_hostname].k'), ['MARK1'], ['MARK1']],
  ['a method of a secret dict', say("keys.values() | map(attribute='k') | join"), ['MARK1MARK2'], ['MARK1', 'MARK2']],
  ['a name that the inventory settles', say("lookup('vars', item)", 'loop: [a]'), ['MARKa'], ['MARKa']],
  ["the host's own hostvars", say('hostvars[inventory_hostname].b'), ['MARKb'], ['MARKb']],
  ["a loop's own name that hides a secret", `debug: {msg: "{% for a in [1] %}{{ a }}{% endfor %}!"}`, ['1!'], []],
  [
    'a name with a default that the server can see',
    say("vars[ansible_hostname | default('a')] | default('fallback')"),
    ['MARKa'],
    ['MARKa'],
  ],
  [
    'a name that only the host knows',
    say("vars[now() | string | truncate(0, end='', leeway=0) ~ 'a'] | default('')"),
    [failure('grants')],
    [],
  ],
])('%s', async (_, task, said, sent) => {
  const { marks, run } = await fleet({ ...vault, 'site.yml': play('all', task) });
  expect([await run('web1'), marks('web1')]).toEqual([said, sent]);
});

test('what a task sets is not settled, even where the inventory defines it', async () => {
  const { run } = await fleet({
    ...vault,
    'group_vars/web': 'wanted: false',
    'site.yml': play('all', 'set_fact: {wanted: true}', say('a', 'when: wanted')),
  });
  expect(await run('web1')).toEqual(['MARKa']);
});

test("a hidden definition, another host's and a connection password are not sent", async () => {
  const { marks, run } = await fleet({
    hosts: `${hosts}[all:vars]\nansible_password=MARKlogin`,
    'group_vars/all': `p: ${inline('MARKall')}\nansible_become_pass: ${inline('MARKsudo')}`,
    'host_vars/web1': `p: ${inline('MARKown')}`,
    'host_vars/db1': 'p: MARKplain',
    'site.yml': play('all', say('p'), say("ansible_become_pass | default('')", 'ignore_errors: true')),
  });
  expect(['web1', 'web2', 'db1'].map((host) => marks(host))).toEqual([['MARKown'], ['MARKall'], ['MARKplain']]);
  expect(await run('web1')).toEqual(['MARKown', failure('connection password')]);
});

test('encrypted files of variables are sent variable by variable', async () => {
  const { marks, run } = await fleet({
    hosts,
    'vars/play.yml': vaulted('a: MARKa\nb: MARKb'),
    'vars/web1.yml': vaulted('c: MARKc\nd: MARKd'),
    'vars/web2.yml': vaulted('c: MARKother'),
    'roles/r/vars/main.yml': vaulted('e: MARKe\nf: MARKf'),
    'roles/r/defaults/main.yml': `g: ${inline('MARKg')}\nh: ${inline('MARKh')}`,
    'site.yml': `${play('web', 'include_vars: "{{ inventory_hostname }}.yml"', say('a ~ c ~ e ~ g'))}  roles: [r]\n  vars_files: [vars/play.yml]`,
  });
  expect(marks('web1')).toEqual(['MARKa', 'MARKc', 'MARKe', 'MARKg']);
  expect(await run('web1')).toEqual(['MARKaMARKcMARKeMARKg']);
});

const keys = {
  hosts,
  'files/web1.key': vaulted('MARK1'),
  'files/web2.key': vaulted('MARK2'),
  'files/other.key': 'MARKplain',
  'notes.key': 'MARKnotes',
};

test('an encrypted file goes to the host that names it', async () => {
  const { marks, run } = await fleet({
    ...keys,
    'site.yml': play('web', say("lookup('file', '{{ inventory_hostname }}.key')")),
  });
  expect([marks('web1'), marks('web2'), await run('web2')]).toEqual([['MARK1'], ['MARK2'], ['MARK2']]);
});

test('a path that only the host knows gets no encrypted file without a grant', async () => {
  const site = play('web', '{debug: {msg: web1}, register: me}', say("lookup('file', me.msg ~ '.key')"));
  const bare = await fleet({ ...keys, 'site.yml': site });
  expect([bare.marks('web1'), await bare.run('web1')]).toEqual([
    ['MARKplain'],
    ['web1', failure('files: \\[files/web1.key\\]')],
  ]);
  const granted = await fleet({
    ...keys,
    'site.yml': site,
    'towline.yml': 'grants: [{to: web1, files: [files/web1.key]}]',
  });
  expect([await granted.run('web1'), granted.marks('web2')]).toEqual([['web1', 'MARK1'], ['MARKplain']]);
});

test('includes are followed by item, by glob, and when they lead back to themselves', async () => {
  const { marks, run } = await fleet({
    ...keys,
    'tasks/each.yml': `- ${say("lookup('file', name ~ '.key')")}\n- {include_tasks: each.yml, when: now().year < 2000}`,
    'tasks/for-x.yml': '- include_role: {name: "{{ late }}"}',
    'roles/late/tasks/main.yml': `- ${say("'late'")}`,
    'roles/unused/tasks/main.yml': '- debug: msg=MARKunused',
    'group_vars/all': 'late: late',
    'site.yml': play(
      'web',
      '{include_tasks: tasks/each.yml, loop: [web1], loop_control: {loop_var: name}}',
      'set_fact: {x: "{{ ansible_hostname | default(\'x\') }}"}',
      'include_tasks: "tasks/for-{{ x }}.yml"',
    ),
  });
  expect([await run('web2'), marks('web2')]).toEqual([['MARK1', 'skipped', 'late'], ['MARK1']]);
});

test('a handler counts only if a reached task notifies it', async () => {
  const tasks = play('all', `{debug: {msg: x}, changed_when: true, notify: h, when: "'db' in group_names"}`);
  const { marks, run } = await fleet({ ...vault, 'site.yml': `${tasks}  handlers: [${say('a', 'name: h')}]` });
  expect([marks('web1'), await run('db1')]).toEqual([[], ['x', 'MARKa']]);
});

test("passwords are made on the server for each host, and nobody gets another's file", async () => {
  const { marks, run, passwords } = await fleet({
    hosts,
    'roles/r/files/gone/pw': 'MARKgone',
    'roles/r/tasks/main.yml': `- ${say("lookup('password', role_path ~ '/files/' ~ inventory_hostname ~ '/pw length=9')")}`,
    'site.yml': '- {hosts: web, gather_facts: false, roles: [r]}',
  });
  const said = [...(await run('web1')), ...(await run('web2'))];
  expect(said).toEqual(['web1', 'web2'].map((host) => passwords.get(`roles/r/files/${host}/pw`).trim()));
  expect([new Set(said).size, said[0].length, marks('web1')]).toEqual([2, 9, []]);
});

test('group_by leads into groups that the inventory leaves empty, and no other', async () => {
  const { marks, run } = await fleet({
    ...vault,
    'group_vars/Debian': 'flavour: apt',
    'site.yml':
      play('web', 'set_fact: {os: Debian}', 'group_by: key={{ os }}') +
      play('Debian', say('flavour')) +
      play('db', say('a')),
  });
  expect([await run('web1'), marks('web1')]).toEqual([['apt'], []]);
});

test.each([String, vaulted])("other hosts' plays are not sent, and the host's own keep their lines", async (store) => {
  const site = `${play('db', say("'MARKdb'"))}${play('web', 'fail: msg=MARKweb')}`;
  const { marks, run } = await fleet({ hosts, 'site.yml': store(site) });
  expect([marks('db1'), marks('web1'), await run('web1')]).toEqual([['MARKdb'], ['MARKweb'], [failure('site.yml:8')]]);
});

test('plays that share an anchor still run', async () => {
  const site =
    '- {hosts: db, gather_facts: false, tasks: &all [debug: msg=both]}\n- {hosts: web, gather_facts: false, tasks: *all}';
  expect(await (await fleet({ hosts, 'site.yml': site })).run('web1')).toEqual(['both']);
});

test('variables that are defined by themselves end in an error on the host', async () => {
  const { run } = await fleet({
    hosts,
    'group_vars/all': 'a: "{{ a.b }}"',
    'site.yml': play('web', say('a'), 'include_tasks: "{{ a }}"'),
  });
  expect(await run('web1')).toEqual([failure('')]);
});
