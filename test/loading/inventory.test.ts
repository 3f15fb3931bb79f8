import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { diskFiles } from '#agent/project/disk-files.ts';
import { Config } from '#shared/config/config.ts';
import { Graph } from '#shared/inventory/graph.ts';
import { readIniInventory } from '#shared/inventory/ini.ts';
import { loadInventory } from '#shared/inventory/load.ts';
import { openProject } from '#shared/project/open.ts';
import { quote } from '#shared/python/shlex.ts';
import { ParseError } from '#shared/source/error.ts';
import { positionOf } from '#shared/source/position.ts';
import { NO_VAULT } from '#shared/vault/vault.ts';
import { fuzz } from '../support/fuzz.ts';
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

test('any INI text loads or is refused with its line', async () => {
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
  await fuzz(fc.property(fc.array(pieces, { maxLength: 16 }), reads), 5000);
});

test("a host's variables are read back, each with its column", async () => {
  const text = fc.array(fc.constantFrom(...'x é#=;"\'\\', ' v0=')).map((parts) => `x${parts.join('')}`);
  const property = fc.property(fc.array(text), fc.constantFrom(' ', '\t', '  '), (values, gap) => {
    const pairs = values.map((value, index) => `v${index}=${quote(value)}`);
    const graph = new Graph();
    readIniInventory(graph, `[web]\r\n${['h', ...pairs, '# note'].join(gap)}\r\n`, 'hosts', () => {});
    const { variables } = graph.hosts.get('h');
    expect([...variables.values()]).toEqual(values);
    expect([...variables.keys()].map((name) => positionOf(variables, name).column)).toEqual(
      pairs.map((_, index) => ['h', ...pairs.slice(0, index), ''].join(gap).length + 1),
    );
  });
  await fuzz(property, 300);
});

test('a group is as deep as its longest chain of parents, in whatever order they come, and a circle is refused', async () => {
  const property = fc.property(fc.array(fc.tuple(fc.nat(5), fc.nat(5))), (links) => {
    const graph = new Graph();
    const made = [];
    const above = (name) => made.filter(([, child]) => child === name).map(([parent]) => parent);
    const isUnder = (name, top) => name === top || above(name).some((parent) => isUnder(parent, top));
    const depth = (name) => 1 + Math.max(0, ...above(name).map(depth));
    for (const [parent, child] of links) {
      const link = () => graph.addChild(graph.addGroup(`${parent}`), graph.addGroup(`${child}`));
      if (isUnder(parent, child)) return void expect(link).toThrow('inside itself');
      link();
      made.push([parent, child]);
      for (const name of made.flat()) expect(graph.groups.get(`${name}`).depth).toBe(depth(name));
    }
  });
  await fuzz(property, 200);
});

test('a very long name or value is read', () => {
  const long = 'a'.repeat(12_000_000);
  const graph = new Graph();
  readIniInventory(graph, `${long} v="${long}"`, 'hosts', () => {});
  expect(graph.hosts.get(long).variables.get('v')).toHaveLength(long.length);
});

test('groups nested too deep and an overlong pattern are refused', () => {
  const chain = Array.from({ length: 300 }, (_, index) => `[g${index}:children]\ng${index + 1}\n`).join('');
  expect(() => open({ hosts: `${chain}[g300]` })).toThrow('limit of 200 levels');
  expect(() => open({ hosts: 'h' }).inventory.match('*a'.repeat(15_000))).toThrow('limit of 4096');
});

test('a folder of variables may be 32 deep', async () => {
  const list = (depth) => {
    const cwd = scratch({ hosts: 'h', [`group_vars/all/${'d/'.repeat(depth - 1)}v.yml`]: 'found: 1' });
    return towline(['inventory', '-i', 'hosts', '--list'], { cwd });
  };
  expect((await list(32)).stdout).toContain('found');
  expect((await list(33)).stderr).toContain('more than 32 folders deep');
});
