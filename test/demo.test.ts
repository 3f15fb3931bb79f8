import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from './support/towline.ts';

test('the demo converges three agents, and leaves nothing behind', { timeout: 90_000 }, async () => {
  const demo = spawn(process.execPath, ['scripts/demo.ts'], { cwd: ROOT });
  onTestFinished(() => void demo.kill());
  let output = '';
  for (const stream of [demo.stdout, demo.stderr]) stream.on('data', (chunk) => (output += chunk));
  await expect.poll(() => output, { timeout: 80_000 }).toContain('Ctrl-C');

  const [, scratch] = /is under (\S+)\.\n/.exec(output);
  const [link] = /http:\/\/127\S+/.exec(output);
  for (const host of ['proxy1', 'app1', 'app2'])
    expect(output).toMatch(new RegExp(`^${host} +(changed|converged)`, 'm'));
  expect(readFileSync(join(scratch, 'hosts/proxy1/nginx/shop.conf'), 'utf8')).toContain('server 192.0.2.12:9000;');
  expect((await fetch(link)).status).toBe(200);

  demo.kill('SIGINT');
  expect(await once(demo, 'exit')).toEqual([0, null]);
  expect(existsSync(scratch)).toBe(false);
  await expect(fetch(link)).rejects.toThrow();
});
