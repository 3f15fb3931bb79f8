import { afterAll, beforeAll, expect, test } from 'vitest';
import { boot, playOf } from './hosts.ts';

let host: Awaited<ReturnType<typeof boot>>;

const CODE = '/var/cache/towline/code/command-apply.cjs';

async function apply(tasks) {
  host.write('/root/site.yml', playOf(tasks));
  return host.sh('towline apply -c local -i h, /root/site.yml');
}

beforeAll(async () => {
  host = await boot('caches');
});
afterAll(() => host?.down());

test('a code cache that --help made takes in what a later run uses', async () => {
  const size = async () => Number(await host.sh(`stat -c %s ${CODE}`));
  await host.sh('towline apply --help');
  const first = await size();
  await apply([{ command: 'sleep 0.6' }]);
  expect(await size()).toBeGreaterThan(first);
});

test('an edit that keeps the length of a long playbook is seen', async () => {
  const padded = (msg) => [{ debug: { msg }, vars: { padding: 'x'.repeat(100_000) } }];
  for (const msg of ['one', 'two']) expect(await apply(padded(msg))).toContain(`"msg": "${msg}"`);
});

test('caches that are cut short are made again, for root alone', async () => {
  const tasks = [{ debug: { msg: 'whole' } }];
  await apply(tasks);
  await host.sh('find /var/cache/towline -type f -exec truncate -s 100 {} +');
  expect(await apply(tasks)).toContain('"msg": "whole"');
  expect(Number(await host.sh(`stat -c %s ${CODE}`))).toBeGreaterThan(100);
  expect(await host.sh('find /var/cache/towline -perm /077')).toBe('');
});
