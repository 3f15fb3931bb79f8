import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { diskFiles } from '#agent/project/disk-files.ts';
import { loadConfig } from '#shared/config/load.ts';
import { scratch } from '../support/towline.ts';

function load(folder, env = {}, warn = () => {}) {
  return loadConfig({ files: diskFiles, env, folder, home: `${folder}/home`, warn });
}

test('ANSIBLE_CONFIG beats the current folder, which beats the home folder', () => {
  const forks = (count) => `[defaults]\nforks=${count}`;
  const folder = scratch({ 'ansible.cfg': forks(1), 'home/.ansible.cfg': forks(2), 'other/ansible.cfg': forks(3) });
  expect(load(folder).number('DEFAULT_FORKS')).toBe(1);
  expect(load(folder, { ANSIBLE_CONFIG: 'other' }).number('DEFAULT_FORKS')).toBe(3);
  expect(load(folder, { ANSIBLE_FORKS: '4' }).number('DEFAULT_FORKS')).toBe(4);
  const warnings = [];
  chmodSync(folder, 0o777);
  expect(load(folder, {}, (message) => warnings.push(message)).number('DEFAULT_FORKS')).toBe(2);
  expect(warnings).toEqual([expect.stringContaining('anyone may write')]);
});

test("paths start from the file's folder, and those of variables from the current one", () => {
  const folder = scratch({ 'etc/a.cfg': '\ufeff[defaults]\r\nRoles_Path : r:~/s:$X/t ; note\r\n' });
  const config = load(folder, { ANSIBLE_CONFIG: 'etc/a.cfg', X: '/x', ANSIBLE_INVENTORY: 'a, b' });
  expect(config.list('DEFAULT_ROLES_PATH')).toEqual([`${folder}/etc/r`, `${folder}/home/s`, '/x/t']);
  expect(config.list('DEFAULT_HOST_LIST')).toEqual([`${folder}/a`, `${folder}/b`]);
});

test('a vars plugin is refused, and a folder with none is not', () => {
  const config = { 'ansible.cfg': '[defaults]\nvars_plugins = lib' };
  expect(() => load(scratch({ ...config, 'lib/mine.py': '' }))).toThrow('vars plugin');
  expect(() => load(scratch(config))).not.toThrow();
});

test.for([
  { 'callback_plugins/mine.py': '' },
  { 'ansible.cfg': '[defaults]\ncallback_plugins = lib', 'lib/mine.py': '' },
])('a callback plugin draws a warning: %j', (files) => {
  const warnings = [];
  load(scratch(files), {}, (message) => warnings.push(message));
  expect(warnings).toEqual([expect.stringMatching(/do not run.*mine\.py/)]);
});

test.each([
  ['forks = 1', 1, /in no section/],
  ['[defaults]\nforks = 1\nforks = 2', 3, /set twice/],
  ['[defaults]\n\nforks = 5 # many', 3, /whole number/],
  ['[defaults]\nhash_behaviour = Merge', 2, /one of replace, merge/],
  ['[defaults]\nvars_plugins_enabled = host_group_vars,community.sops.sops', 2, /not supported/],
])('refuses %j', (text, line, message) => {
  const expected = expect.objectContaining({
    message: expect.stringMatching(message),
    at: expect.objectContaining({ line }),
  });
  expect(() => load(scratch({ 'ansible.cfg': text }))).toThrow(expected);
});
