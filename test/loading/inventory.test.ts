import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diskFiles } from '#agent/project/disk-files.ts';
import { Config } from '#shared/config/config.ts';
import { Graph } from '#shared/inventory/graph.ts';
import { readIniInventory } from '#shared/inventory/ini.ts';
import { loadInventory } from '#shared/inventory/load.ts';
import { openProject } from '#shared/project/open.ts';
import { ParseError } from '#shared/source/error.ts';
import { positionOf } from '#shared/source/position.ts';
import { NO_VAULT } from '#shared/vault/vault.ts';
import { scratch, towline } from '../support/towline.ts';
import inventories from './inventories.json';
import recorded from './recorded.json';

function open(files, source = 'hosts') {
  const folder = scratch(files);
  const project = openProject(diskFiles, NO_VAULT);
  return { folder, inventory: loadInventory([`${folder}/${source}`], { project, config: new Config(), warn() {} }) };
}

test.each(inventories)('lists $name as ansible-inventory did', async ({ files, sources, listed }) => {
  const { stdout } = await towline(['inventory', ...sources.flatMap((source) => ['-i', source]), '--list'], {
    cwd: scratch(files),
  });
  expect(stdout.replace(/\n\s*/g, '')).toBe(listed);
});

test('groups and patterns give the hosts that Ansible gave, in its order', () => {
  const { inventory } = open({ hosts: recorded.inventory });
  expect([...inventory.groups]).toEqual(Object.entries(recorded.groups));
  expect(recorded.patterns.map(([pattern]) => [pattern, inventory.match(pattern)])).toEqual(recorded.patterns);
});

test('layers rise from the inventory file to the playbook, and know their lines', () => {
  const names = [
    'inv/group_vars/all',
    'inv/group_vars/web',
    'inv/host_vars/h',
    'group_vars/all',
    'group_vars/web',
    'host_vars/h',
  ];
  const files = Object.fromEntries(names.map((name) => [name, 'v: 1']));
  const { folder, inventory } = open({ ...files, 'inv/hosts': '[web]\nh v=1\n[web:vars]\nv=1' }, 'inv/hosts');
  const places = inventory.layers('h', folder).map(({ values }) => positionOf(values, 'v'));
  expect(places.map(({ file, line }) => `${file.slice(folder.length + 1)}:${line}`)).toEqual([
    ...['inv/hosts:4', 'inv/group_vars/all:1', 'group_vars/all:1', 'inv/group_vars/web:1', 'group_vars/web:1'],
    ...['inv/hosts:2', 'inv/host_vars/h:1', 'host_vars/h:1'],
  ]);
});

test('a host added to a group during a run gets its variables', () => {
  const { folder, inventory } = open({ hosts: 'h', 'group_vars/late': 'v: 1' });
  inventory.addToGroup('h', 'late', ['parent']);
  expect(inventory.groupNames('h')).toEqual(['late', 'parent']);
  expect(inventory.layers('h', folder).some(({ values }) => values.get('v') === 1n)).toBe(true);
});

test.each([
  ['[a:children]\nb\n[b:children]\na', /inside itself/],
  ['[web]\nh\n[wbe:vars]\nx=1', /'wbe' is not defined/],
  ['h x = 1', /only variables may follow/],
  ['h[1:99999999999]', /more than 200000 hosts/],
  ['h[0:999][0:999]', /more than 200000 hosts/],
  ['[my group]\nh', /not a valid section/],
  ['plugin: aws_ec2', /plugins are not supported/],
  ['web:\n  host:\n    a:', /cannot have 'host'/],
  ['web:\n  hosts:\n    - a', /must be a dict/],
])('refuses %j', (hosts, message) => expect(() => open({ hosts })).toThrow(message));

test('any INI text loads or is refused with its line', () => {
  const pieces = fc.constantFrom(
    ...'a¦b¦1¦0¦\n¦\n¦ ¦=¦[¦]¦:¦:vars]¦:children]¦[a¦[all¦"¦\'¦\\¦#¦{¦}¦,¦-¦.¦é¦ x='.split('¦'),
  );
  const reads = (parts) => {
    try {
      readIniInventory(new Graph(), parts.join(''), 'hosts', () => {});
      return true;
    } catch (error) {
      return error instanceof ParseError && error.at.line > 0;
    }
  };
  fc.assert(fc.property(fc.array(pieces, { maxLength: 16 }), reads), { seed: 1, numRuns: 5000 });
});
