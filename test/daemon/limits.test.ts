import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { drainOutbox, enqueue } from '#agent/daemon/outbox.ts';
import { startServer } from '../support/server.ts';
import { scratch } from '../support/towline.ts';
import { stateFolder } from './support.ts';

const MIB = 2 ** 20;

/** The report that the server holds of a real agent's last run of these tasks. */
async function reportOf(tasks, files = {}, runs = 1, name = 'Play') {
  const server = await startServer();
  const site = JSON.stringify([{ name, hosts: 'all', gather_facts: false, tasks }]);
  await server.run('publish', '--all', scratch({ hosts: 'only\n', 'site.yml': site, ...files }));
  const agent = await server.enrol('only');
  for (let run = 0; run < runs; run++) await agent.once();
  const [{ id }] = JSON.parse(await server.run('runs', 'only', '--json'));
  return JSON.parse(await server.run('runs', '--id', id, '--json'));
}

test('a report cuts long texts, and says what it has left out', { timeout: 30_000 }, async () => {
  const folder = scratch();
  chmodSync(folder, 0o755);
  const { tasks } = await reportOf([
    { debug: { msg: "{{ 'x' * 65536 }}" } },
    { debug: { msg: "{{ 'x' * 70000 }}" } },
    { fail: { msg: "{{ 'x' * 70000 }}" }, ignore_errors: true },
    { copy: { content: "{{ 'x\\n' * 30000 }}", dest: `${folder}/file`, mode: '0644' } },
    { debug: { msg: '{{ item }}' }, loop: '{{ range(10000) | list }}' },
    { debug: { msg: "{{ 'x' * 70000 }}" }, loop: [1, 2, 3], when: 'item == 1' },
    { shell: 'seq 100000; seq 200000 >&2; false' },
  ]);
  const [whole, output, error, diff, loop, skipping, command] = tasks;
  const cut = `${'x'.repeat(65_536)}\n[4464 more characters are left out]`;
  expect([whole.output, output.output]).toEqual(['x'.repeat(65_536), cut]);
  expect(error.error).toMatch(/^.{65536}\n\[4\d{3} more characters are left out\]$/s);
  expect(diff.diff).toMatch(/^.{65536}\n\[24\d{3} more characters are left out\]$/s);
  expect(loop.note).toBe(`The text of ${10_000 - loop.output.split('\n').length} later items is left out`);
  expect(skipping.note).toBeUndefined();
  expect(command.output).toMatch(/^(\[The start is left out\]\n)[\d\n]{31994}100000\n\1[\d\n]{31994}200000$/);
});

test("a report keeps 1,000 characters of a play's or a task's name", { timeout: 30_000 }, async () => {
  const name = 'x'.repeat(1002);
  const cut = `${'x'.repeat(1000)}\n[2 more characters are left out]`;
  expect((await reportOf([{ name, ping: {} }], {}, 1, name)).tasks).toMatchObject([{ name: cut, play: cut }]);
});

const refused = (why) => ({ status: 'failed', error: expect.stringMatching(`exports cannot be sent.* ${why}`) });

test.each([
  [{ set_fact: { made: "{{ 'x' * (2 * 2 ** 20 - 20) }}" } }, { status: 'converged' }],
  [{ set_fact: { made: "{{ 'x' * (2 * 2 ** 20 - 19) }}" } }, refused('2 MiB')],
  [{ debug: { msg: "{{ ('[' * 200 ~ ']' * 200) | from_json }}" }, register: 'made' }, refused('200 deep')],
])('a run is reported whatever it exports, and holds its command: %j', { timeout: 30_000 }, async (task, expected) => {
  const report = await reportOf([{ command: 'true' }, task], { 'towline.yml': 'exports: [made]' }, 2);
  expect(report).toMatchObject({ ...expected, tasks: [{ status: 'held' }, { status: 'ok' }] });
});

test('an outbox keeps 64 MiB', async () => {
  stateFolder();
  for (let id = 1; id <= 10; id++) enqueue({ report: { id, outcome: 'failed', error: 'x'.repeat(8 * MIB - 100) } });
  const sent = [];
  await drainOutbox(async ({ report }) => void sent.push(report.id));
  expect(sent).toEqual([3, 4, 5, 6, 7, 8, 9, 10]);
});
