import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withRevision } from '../../cli/operator/project.ts';
import { projectRoot } from '../../cli/operator/project-root.ts';
import { scratch, towline } from '../support/towline.ts';
import { fleet, play, say } from './fleet.ts';

const FILES = [
  ...['.ssh/id_ed25519', 'site.yml', 'hosts', 'downloads/site.yml'],
  ...['ops/ansible.cfg', 'ops/plays/site.yml', 'ops/plays/roles/r', 'bare/roles/r', 'bare/plays/site.yml'],
];

/** Makes a home folder, and gives the root of a target as typed in one of its folders. */
function rootOf(cwd, target, { sends = true, more = {} } = {}) {
  const home = scratch({ ...Object.fromEntries(FILES.map((name) => [name, ''])), ...more });
  vi.stubEnv('HOME', home);
  vi.spyOn(process, 'cwd').mockReturnValue(join(home, cwd));
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
  return projectRoot(target, sends).replace(home, '~');
}

test.each([
  ['.', 'ops/plays/site.yml', '~/ops'],
  ['ops', 'plays/site.yml', '~/ops'],
  ['.', 'bare/plays/site.yml', '~/bare'],
  ['.', 'downloads', '~/downloads'],
])('in ~/%s, %s stands for %s', (cwd, target, root) => {
  expect(rootOf(cwd, target)).toBe(root);
});

test('a home folder, or a folder that a playbook merely lies in, is not sent unasked', () => {
  for (const target of ['site.yml', '.', '..']) expect(() => rootOf('.', target)).toThrow(/all of your home/);
  expect(() => rootOf('ops', '')).toThrow(/empty/);
  expect(() => rootOf('.', 'downloads/site.yml')).toThrow(/downloads would be sent/);
  expect(rootOf('.', 'downloads/site.yml', { sends: false })).toBe('~/downloads');
  expect(rootOf('.', 'site.yml', { more: { 'towline.yml': '' } })).toBe('~');
});

test('a link that leads back, or to a folder that holds the project, brings nothing in', async () => {
  const folder = join(
    scratch({ private: '', 'project/site.yml': '[]', 'project/hosts': 'web1', 'project/a/file': '' }),
    'project',
  );
  for (const [link, target] of [
    ['up', '..'],
    ['a/back', '..'],
    ['self', 'self'],
    ['b', 'a'],
  ])
    symlinkSync(target, join(folder, link));
  const warnings = [];
  const paths = await withRevision(
    folder,
    {},
    (message) => warnings.push(message),
    ({ snapshot }) => snapshot.files.map(({ path }) => path),
  );
  expect([paths, warnings]).toEqual([
    ['a/file', 'b/file', 'hosts', 'site.yml'],
    [/^self is left out/, /^up is left out/].map((pattern) => expect.stringMatching(pattern)),
  ]);
});

test('folders that all link to each other are refused', async () => {
  const folder = scratch({ 'site.yml': '[]' });
  const names = [...'abcdefghijklmn'];
  for (const name of names) {
    mkdirSync(join(folder, name));
    for (const other of names) symlinkSync(`../${other}`, join(folder, name, other));
  }
  expect((await towline(['check', folder])).stderr).toMatch(/at most 200000 files/);
}, 60_000);

test('an input that the publisher lacks is missing on the host too', async () => {
  const path = `${scratch()}/key`;
  const { run } = await fleet({
    hosts: 'web1',
    'towline.yml': `inputs: {files: [${path}]}`,
    'site.yml': play('all', say(`lookup('file', '${path}', errors='ignore') or 'none'`)),
  });
  expect(await run('web1')).toEqual(['none']);
});

test('check tells what is wrong with towline.yml as publish would, and names files as they lie on disk', async () => {
  const settings =
    'groups: {wbe: {mode: audit}}\nrollout: {waves: [0%]}\ngrants:\n- {to: all, variables: [a]}\n- {to: all, files: [gone]}';
  const cwd = scratch({
    hosts: 'web1',
    'site.yml': play('all', 'ping:'),
    'towline.yml': settings,
  });
  const inventory = `${scratch({ broken: 'web[1:9999999]' })}/broken`;
  const [checked, broken] = await Promise.all([
    towline(['check', '--json'], { cwd }),
    towline(['check', '-i', inventory], { cwd }),
  ]);
  expect(JSON.parse(checked.stdout).map(({ level, file, line }) => `${level} ${file}:${line}`)).toEqual([
    'error towline.yml:1',
    'error towline.yml:2',
    'warning towline.yml:4',
    'warning towline.yml:5',
  ]);
  expect(broken.stderr).toContain(`[ERROR]: ${inventory}:1:`);
}, 60_000);

test('explain finds a variable in the inventory and playbook that publish would take', async () => {
  const cwd = scratch({ hosts: 'web1 a=one', 'local.yml': '- {hosts: all, vars: {b: "{{ a }}-two"}}' });
  expect((await towline(['explain', 'web1', 'b'], { cwd })).stdout).toContain('one-two');
});
