import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch, towline } from '../support/towline.ts';

function apply(task, files, ...options) {
  const cwd = scratch({ 'site.yml': `[{hosts: all, gather_facts: false, tasks: [${task}]}]`, ...files });
  return towline(['apply', '-c', 'local', '-i', 'h,', 'site.yml', ...options], { cwd }).then((run) => ({
    ...run,
    cwd,
  }));
}

test.each([
  ['in library/', 'own', { 'library/own.py': 'from ansible.module_utils.basic import AnsibleModule\n' }],
  ['of a collection', 'community.docker.docker_container', {}],
  ['as an action plugin over a script', 'own', { 'library/own': '#!/bin/sh\necho {}\n', 'action_plugins/own.py': '' }],
  ['as an action plugin over a native one', 'ansible.legacy.ping', { 'action_plugins/ping.py': '' }],
])('a Python module %s needs the setting, whatever ignore_errors says', async (_, name, files) => {
  const { code, stdout, stderr } = await apply(`{${name}: {}, ignore_errors: true}`, files);
  expect(code).not.toBe(0);
  expect(stdout + stderr).toContain("'python_modules: true' in towline.yml");
});

test("an action plugin in place of one of the run's own actions is refused, and not passed over", async () => {
  const files = { 'action_plugins/debug.py': '' };
  expect((await apply('debug: {}', files)).stdout).toMatch(/cannot run .*debug\.py/);
  expect((await apply('ansible.builtin.debug: {}', files)).code).toBe(0);
});

test('check mode does not run a module that cannot know of it', async () => {
  const files = { 'library/blind': '#!/bin/sh\ntouch ran; echo {}\n' };
  const checked = await apply('blind: {}', files, '--check');
  expect(checked.stdout).toContain('skipped=1');
  expect(existsSync(join(checked.cwd, 'ran'))).toBe(false);
  expect(existsSync(join((await apply('blind: {}', files)).cwd, 'ran'))).toBe(true);
});
