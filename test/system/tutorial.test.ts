import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../support/towline.ts';
import { soon } from './fleet.ts';
import { boot } from './hosts.ts';

const page = readFileSync(join(ROOT, 'docs/tutorial.md'), 'utf8');
const blocks = [...page.matchAll(/^```sh\n([\s\S]*?)^```$/gm)].map(([, script]) => script);

/** The page's next block of commands, which must start like this. */
function next(start) {
  const script = blocks.shift();
  expect(script.slice(0, start.length)).toBe(start);
  return script;
}

test('the tutorial works word for word', { timeout: 900_000 }, async () => {
  const names = ['towline.example.com', 'web1', 'web2', 'web3'];
  const machines = [];
  onTestFinished(async () => void (await Promise.all(machines.map((machine) => machine.down()))));
  for (const name of names) machines.push(await boot(`tutorial-${name.split('.')[0]}`, { bare: true }));
  const known = machines.map(({ address }, index) => `${address} ${names[index]}\n`).join('');
  for (const machine of machines) machine.write('/etc/hosts', machine.read('/etc/hosts') + known);
  const [server, ...hosts] = machines;
  const inProject = (script) => server.sh(`cd /root/fleet; exec 2>&1; ${script}`);
  const pages = () => server.sh('curl -s http://web[1-3]:8080');

  next('npm run package');
  // That script would first build anew, under the other tests.
  execFileSync(process.execPath, ['scripts/package.ts', join(server.root, 'root')], { cwd: ROOT });
  await server.sh(`cd /root; ${next('apt update')}${next('towline init')}${next('install -d')}`);
  expect((await inProject(next('towline publish'))).match(/^web\d +never-seen/gm)).toHaveLength(3);

  const invitation = next('towline token');
  for (const [index, host] of hosts.entries())
    await host.sh(await inProject(invitation.replace('web1', names[index + 1])));
  // A host's scheduled run may come while the others still join.
  await soon(
    async () => (await server.attempt('towline status')).stdout.match(/^web\d +(changed|converged)/gm)?.length,
    300_000,
  ).toBe(3);
  expect(await inProject(next('towline status'))).toContain('Hello from Towline, on web1');

  expect(await inProject(next("echo 'greeting"))).toContain('+Good morning, on web2');
  const served = await pages();
  expect(served.match(/Good morning/g)).toHaveLength(3);
  await hosts[0].sh(next('echo defaced'));
  await soon(pages).toBe(served);

  await expect(inProject(next("echo 'nonsense"))).rejects.toThrow(/exit 2[\s\S]*halted/);
  expect(await pages()).toBe(served);
  for (const host of hosts) expect(host.read('/etc/nginx/conf.d/site.conf')).not.toContain('nonsense');
  await inProject(next('sed'));

  await inProject(next('export'));
  expect(hosts[0].read('/etc/api-key')).toBe('s3cret');
  const holds = async (host) => (await host.attempt('grep -rq s3cret /var/lib/towline')).code === 0;
  expect(await Promise.all(hosts.map(holds))).toEqual([true, false, false]);
  expect(blocks).toEqual([]);
});
