import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gatherFacts } from '#agent/facts/gather.ts';
import { scratch } from '../support/towline.ts';

const environment = { PATH: process.env.PATH };
const SAMPLE =
  'distribution pkg_mgr hostname python_version env user_id service_mgr memtotal_mb mounts default_ipv4 virtualization_type is_chroot'.split(
    ' ',
  );

// Which of the sample ansible-core 2.20 gave.
test.each([
  [['min'], 'distribution pkg_mgr hostname python_version env user_id service_mgr'],
  [['!all'], 'distribution pkg_mgr hostname python_version env user_id service_mgr'],
  [['!all', '!min'], ''],
  [['network'], 'distribution pkg_mgr hostname python_version env user_id service_mgr default_ipv4'],
  [['!hardware'], 'distribution pkg_mgr hostname python_version env user_id service_mgr'],
  [['!all', '!min', 'pkg_mgr'], 'distribution pkg_mgr'],
  [['!all', '!min', 'default_ipv4'], 'distribution hostname python_version default_ipv4'],
  [['!all', '!min', 'python_version'], 'hostname python_version'],
  [['!all', '!min', 'virtual', 'mounts'], 'hostname python_version memtotal_mb mounts virtualization_type'],
  [
    ['all', '!mounts'],
    'distribution pkg_mgr hostname python_version env user_id service_mgr memtotal_mb mounts default_ipv4 virtualization_type is_chroot',
  ],
  [
    ['all', '!network', '!facter'],
    'distribution pkg_mgr hostname python_version env user_id service_mgr memtotal_mb mounts virtualization_type is_chroot',
  ],
  [
    ['all', '!min'],
    'distribution hostname python_version user_id memtotal_mb mounts default_ipv4 virtualization_type is_chroot',
  ],
  [['!all', '!env'], 'distribution pkg_mgr hostname python_version user_id service_mgr'],
  [
    ['hardware', '!hardware'],
    'distribution pkg_mgr hostname python_version env user_id service_mgr memtotal_mb mounts',
  ],
  [
    [],
    'distribution pkg_mgr hostname python_version env user_id service_mgr memtotal_mb mounts default_ipv4 virtualization_type is_chroot',
  ],
])('gather_subset %j', (subset, expected) => {
  const { facts } = gatherFacts({ environment, subset });
  expect(SAMPLE.filter((name) => facts.has(name)).join(' ')).toBe(expected);
});

test('a filter may leave out the prefix', () => {
  const { facts } = gatherFacts({ environment, filter: ['ansible_distribution', 'mem*'] });
  expect([...facts.keys()]).toEqual(['distribution', 'memtotal_mb', 'memfree_mb', 'memory_mb']);
});

test.each([
  ['at its first use', false, 2n],
  ['before a change', true, 1n],
])('a fact is read %s', async (_, changes, expected) => {
  const factPath = scratch({ 'count.fact': '1' });
  const { facts, settle } = gatherFacts({ environment, factPath, filter: ['ansible_local'] });
  if (changes) await settle();
  writeFileSync(join(factPath, 'count.fact'), '2');
  expect(facts.get('ansible_local').get().get('count')).toBe(expected);
});

test('a fact that is said to be certain exists', () => {
  const certain = [...gatherFacts({ environment: { PATH: '' } }).facts].filter(([, fact]) => fact.isCertain);
  expect(certain.map(([name]) => name)).toContain('default_ipv4');
  expect(certain.filter(([, fact]) => fact.get() === undefined)).toEqual([]);
});

test('a local fact that gives nothing says why, and spares the others', () => {
  const factPath = scratch({
    'slow.fact': '#!/bin/sh\nexec sleep 60',
    'bad.fact': 'words',
    'saved.fact': '\uFEFF"fine"\r\n',
  });
  const local = gatherFacts({ environment, factPath, timeoutSeconds: 0.05 }).facts.get('ansible_local').get();
  expect(Object.fromEntries(local)).toEqual({
    slow: expect.stringContaining('ran for more than'),
    bad: expect.stringContaining('neither JSON nor INI'),
    saved: 'fine',
  });
});
