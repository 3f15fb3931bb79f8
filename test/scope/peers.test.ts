import { expect, test } from 'vitest';
import { vaulted } from '../support/vault.ts';
import { failure, fleet, inline, play, say } from './fleet.ts';

const project = {
  hosts: 'proxy\n[app]\napp1 port=81 nic=eth1\napp2 nic=eth1\n[db]\ndb1 port=MARKport\n',
  'group_vars/all': 'url: "{{ inventory_hostname }}:{{ ansible_default_ipv4.address }}"\nunnamed: 1',
  'host_vars/db1': `password: ${inline('MARKdb')}\nlink: "pg:{{ password }}"`,
};
const address = (text) => ({ default_ipv4: { address: text }, eth1: { address: `${text}0` } });
const facts = { app1: address('10.0.0.1'), app2: address('10.0.0.2') };
const each = (body, head = 'h in groups.app') => `debug: {msg: "{% for ${head} %}${body} {% endfor %}"}`;

test.each([
  [each('{{ hostvars[h].port | default(80) }}'), '81 80 '],
  [each('{{ hostvars[h].url }}'), 'app1:10.0.0.1 app2:10.0.0.2 '],
  [each("{{ hostvars[h]['ansible_facts']['default_ipv4']['address'] }}"), '10.0.0.1 10.0.0.2 '],
  [each("{{ hostvars[h]['ansible_' + hostvars[h].nic].address }}"), '10.0.0.10 10.0.0.20 '],
  [
    each("{% set peer = hostvars[h] %}{{ peer.get('port', 0) }}{{ peer.ansible_facts.eth1.address }}"),
    '8110.0.0.10 010.0.0.20 ',
  ],
  [each("{{ 'port' in hostvars[h] }}{{ hostvars[h].group_names }}"), "True['app'] False['app'] "],
  [each('{{ peer.nic }}', "peer in groups.app | map('extract', hostvars)"), 'eth1 eth1 '],
  [say("groups.app | map('extract', hostvars, ['ansible_default_ipv4', 'address']) | join(' ')"), '10.0.0.1 10.0.0.2'],
  [say("groups.app | map('extract', hostvars) | selectattr('port', 'defined') | map(attribute='nic') | join"), 'eth1'],
  [say('first.port', 'vars: {first: "{{ hostvars[groups.app[0]] }}"}'), '81'],
  [say('hostvars[item].port', 'loop: [app1]'), '81'],
])('%s', async (task, said) => {
  const { run, marks } = await fleet({ ...project, 'site.yml': play('proxy', task) }, { facts });
  expect([await run('proxy'), marks('proxy')]).toEqual([[said], []]);
});

test("a loop over hosts' variables needs only the keys that its task names", async () => {
  const loop = `loop: "{{ groups.all[1:] | map('extract', hostvars) | list }}"`;
  const named = await fleet({ ...project, 'site.yml': play('all', say("item.nic | default('none')", loop)) });
  expect([await named.run('app1'), named.check()]).toEqual([['eth1', 'eth1', 'none'], []]);
  expect([await named.run('db1'), named.marks('db1')]).toEqual([['eth1', 'eth1', 'none'], ['MARKport']]);
  const whole = await fleet({ ...project, 'site.yml': play('proxy', say('item', loop)) });
  expect([(await whole.run('proxy'))[0], whole.check()[0]]).toEqual([
    failure('grants'),
    expect.stringMatching(/^warning/),
  ]);
});

test('a peer that has not reported is waited for, even through default', async () => {
  const task = each("{{ hostvars[h].ansible_default_ipv4.address | default('') }}");
  const { run } = await fleet({ ...project, 'site.yml': play('proxy', task) }, { facts: { app1: facts.app1 } });
  expect(await run('proxy')).toEqual(['stopped: waiting for app2']);
});

test("another host's secret, and what is made from it, need a grant", async () => {
  const files = { ...project, 'site.yml': play('app', say("hostvars.db1.link | default('')")) };
  const bare = await fleet(files);
  expect([await bare.run('app1'), bare.marks('app1')]).toEqual([[failure('from: db1, secrets: \\[link\\]')], []]);
  expect(bare.check()).toEqual(["warning site.yml:4 hostvars['db1'].link is another host's secret"]);
  const granted = await fleet({ ...files, 'towline.yml': 'grants: [{to: app1, from: db, secrets: [link]}]' });
  expect([await granted.run('app1'), granted.marks('app2')]).toEqual([['pg:MARKdb'], []]);
});

test("all of a host's variables need a grant, which opens no secret", async () => {
  const files = { ...project, 'site.yml': play('proxy', say("'unnamed' in hostvars.app1.keys() | list")) };
  expect(await (await fleet(files, { facts })).run('proxy')).toEqual([failure('variables')]);
  const granted = await fleet(
    { ...files, 'towline.yml': "grants: [{to: proxy, from: all, variables: ['*']}]" },
    { facts },
  );
  expect([await granted.run('proxy'), granted.marks('proxy')]).toEqual([['True'], ['MARKport']]);
});

test('what a peer sets is withheld unless it is exported, and then waited for', async () => {
  const files = {
    ...project,
    'site.yml': play('db', 'set_fact: {lsn: 7}') + play('proxy', say('hostvars.db1.lsn | default(0)')),
  };
  const exporting = { ...files, 'towline.yml': 'exports: [lsn]' };
  expect(await (await fleet(files)).run('proxy')).toEqual([failure('exports: \\[lsn\\]')]);
  expect(await (await fleet(exporting)).run('proxy')).toEqual(['stopped: waiting for db1']);
  expect(await (await fleet(exporting, { exports: { db1: { lsn: 7 } } })).run('proxy')).toEqual(['7']);
});

test('forged facts unlock nothing, and Jinja in one stays text', async () => {
  const chosen = ['key', 'name', 'file', 'host'].map((by) => say(`hostvars.evil.by_${by}`));
  const files = {
    hosts: 'evil ansible_host=true-address\ndb1 plain=MARKplain\nreader\n',
    'group_vars/all/vault': vaulted('keys: {db1: MARKkey}\ndb1: MARKname'),
    'group_vars/all/vars': `by_key: "{{ keys[ansible_hostname] }}"
by_name: "{{ lookup('vars', ansible_hostname) }}"
by_file: "{{ lookup('file', 'private/' ~ ansible_hostname) }}"
by_host: "{{ hostvars[ansible_hostname].plain }}"`,
    'private/db1': 'MARKfile',
    'towline.yml': "grants: [{to: reader, from: evil, secrets: ['by_*']}]",
    'site.yml':
      play('evil', say('1')) +
      play('db1', say('db1')) +
      play('reader', say('hostvars.evil.ansible_kernel'), say('hostvars.evil.ansible_host'), ...chosen),
  };
  const forged = { hostname: 'db1', kernel: '{{ 7 * 7 }}', host: 'forged', inventory_hostname: 'db1' };
  const { marks, run } = await fleet(files, { facts: { evil: forged } });
  expect([marks('evil'), marks('reader')]).toEqual([[], []]);
  expect(await run('reader')).toEqual(['{{ 7 * 7 }}', 'true-address', failure('cannot be worked out')]);
});

test.each([
  'groups.app | difference([inventory_hostname])',
  "groups.app | reject('equalto', inventory_hostname) | sort",
  'others',
])('hosts that each read all the others share one list of peers: %s', async (list) => {
  const { run, shares } = await fleet({
    ...project,
    'group_vars/app': 'others: "{{ groups.app | difference([inventory_hostname]) }}"',
    'site.yml': play('app', each('{{ hostvars[h].port | default(80) }}', `h in ${list}`)),
  });
  expect([await run('app1'), await run('app2')]).toEqual([['80 '], ['81 ']]);
  expect(shares.of('app1').content.peers).toBe(shares.of('app2').content.peers);
});

test("a peer's variable that looks for files outside the project is not taken for empty", async () => {
  const { run } = await fleet({
    hosts: 'reader\nowner\n',
    'host_vars/owner': `found: "{{ query('fileglob', '/etc/host*') }}"`,
    'site.yml': play('reader', say('hostvars.owner.found')),
  });
  expect(await run('reader')).toEqual([failure('cannot be worked out')]);
});
