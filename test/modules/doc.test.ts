import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { referencePage } from '../../cli/reference.ts';
import { ROOT, towline } from '../support/towline.ts';

test('docs/modules.md is what `npm run docs` writes', async () => {
  expect(readFileSync(join(ROOT, 'docs/modules.md'), 'utf8')).toBe(await referencePage());
});

test('doc shows a module under any of its names, and an action', async () => {
  const { stdout } = await towline(['doc', 'ansible.legacy.lineinfile', 'yum', 'debug']);
  expect(stdout).toMatch(/^ansible\.builtin\.lineinfile\n/);
  expect(stdout).toMatch(/path \(path\)\n.*Required\. Also written `dest`/);
  expect(stdout).toContain('\nansible.builtin.dnf\n');
  expect(stdout).toContain('\nansible.builtin.debug\n');
});

test('doc suggests a name', async () => {
  const { code, stderr } = await towline(['doc', 'lineinfil']);
  expect(code).toBe(1);
  expect(stderr).toContain("Did you mean 'lineinfile'?");
});
