import { setImmediate, setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { Apart } from '#server/publishing/apart.ts';
import { hashOf } from '#shared/wire/content.ts';
import { play } from './fleet.ts';

/** Gives a function that checks projects in one Apart. Its answers come after changing delays. */
function checker(limits?) {
  const blobs = new Map();
  const delays = [() => {}, setImmediate, () => setTimeout(1)];
  let calls = 0;
  async function read(hash) {
    await delays[calls++ % delays.length]();
    return blobs.get(hash);
  }
  const apart = new Apart({ read, warn: async () => {} }, limits);
  onTestFinished(() => apart.stop());
  return async (contents) => {
    const files = Object.entries(contents).map(([path, text]) => {
      blobs.set(hashOf(text), Buffer.from(text));
      return { path, hash: hashOf(text), size: text.length, mode: 0o644 };
    });
    const nothing = { folders: [], scripts: {}, extraVariables: [], tags: [], skipTags: [], env: {}, outsideFiles: {} };
    const snapshot = {
      ...nothing,
      files,
      playbooks: ['site.yml'],
      inventories: ['web1,'],
      config: { given: {}, file: null },
    };
    return (await apart.run('check', { snapshot, vaultKeys: [] })).findings;
  };
}

test('each call gets its own answer, however late or large', async () => {
  const names = Array.from({ length: 150 }, (_, index) => `module_${index}`);
  const files = names.map((name, index) => [`${name}.yml`, `- ${name}: {}\n#${'x'.repeat(index % 50 ? 0 : 300_000)}`]);
  const site = play('all', ...names.map((name) => `import_tasks: ${name}.yml`));
  const findings = await checker()({ ...Object.fromEntries(files), 'site.yml': site });
  expect(
    findings.map(({ at, message }) => [/module_\d+/.exec(at.file)[0], /module_\d+/.exec(message)[0]]).sort(),
  ).toEqual(names.map((name) => [name, name]).sort());
}, 60_000);

test.each([
  ['include_tasks', 299, (index) => [`${index}.yml`, `include_tasks: ${index}.yml`]],
  ['include_role', 199, (index) => [`roles/r${index}/tasks/main.yml`, `include_role: {name: r${index}}`]],
])(
  '%s loads as deep as a playbook may nest, with variables as deep again',
  { timeout: 60_000 },
  async (_, most, link) => {
    const last = '{ping: , when: v1 == 1}';
    const files = Array.from({ length: most }, (_, i) => [link(i)[0], `- ${i + 1 < most ? link(i + 1)[1] : last}`]);
    const variables = Array.from({ length: 198 }, (_, i) => `v${i + 1}: "{{ v${i + 2} }}"\n`).join('');
    const more = { 'site.yml': play('all', link(0)[1]), 'group_vars/all.yml': `${variables}v199: 1` };
    expect(await checker()({ ...Object.fromEntries(files), ...more })).toEqual([]);
  },
);

test.each([
  [
    'memory',
    `range(60) | map('string') | map('center', 50000000) | map('upper') | list`,
    { message: expect.stringMatching(/100 MB/) },
  ],
  ['stack', `a${'.a'.repeat(100_000)}`, { message: expect.stringMatching(/too deeply/), at: { line: 5 } }],
])('a project past the limit of %s is refused, and the next one loads', { timeout: 60_000 }, async (_, when, error) => {
  const check = checker({ stepSeconds: 50, megabytes: 100 });
  await expect(check({ 'site.yml': play('all', 'ping:', `{ping: , when: "${when}"}`) })).rejects.toMatchObject(error);
  expect(await check({ 'site.yml': play('all', 'ping:') })).toEqual([]);
});
