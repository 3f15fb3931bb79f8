import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { ROOT } from '../support/towline.ts';
import { bootServer, playbook, type ServerHost, soon, type TestHost } from './fleet.ts';
import { boot } from './hosts.ts';

let server: ServerHost;
let web: TestHost;

const journal = () => web.sh('journalctl --sync; journalctl -t towline-agent -o cat');
const version = () => web.sh('towline --version');

/** Restarts the server as another version, whose agent command begins with this code. */
async function serve(next, fault = '') {
  const dist = join(server.root, 'usr/lib/towline/dist');
  for (const name of readdirSync(dist).filter((each) => each.endsWith('.cjs'))) {
    const code = server.read(`/srv/dist/${name}`).replaceAll(`"${manifest.version}"`, `"${next}"`);
    // A bundle's last bytes name its code cache.
    server.write(`/usr/lib/towline/dist/${name}`, `${name === 'command-agent.cjs' ? fault : ''}${code}${next}`);
  }
  await server.start();
}

beforeAll(async () => {
  server = await bootServer();
  web = await boot('upgraded', { bare: true });
});
afterAll(() => Promise.all([server?.down(), web?.down()]));

test('the .deb runs the server, and that installs an agent', async () => {
  execFileSync(process.execPath, ['scripts/package.ts', join(server.root, 'srv/packages')], { cwd: ROOT });
  await server.sh(`rm /usr/local/bin/towline /etc/systemd/system/towline-server.service
    dpkg -i /srv/packages/*.deb; cp -r /usr/lib/towline/dist /srv/dist`);
  await server.start();
  await server.publish(playbook('  tasks: [ping: {}]\n'));
  await web.sh(await server.sh('towline token web1 --install'));
  await soon(async () => (await server.status('web1')).status).toBe('converged');
});

test('a host with no matching runtime is told so, and is left as it was', async () => {
  server.write('/srv/arm/uname', '#!/bin/sh\necho Linux aarch64\n', 0o755);
  const { code, stderr } = await server.attempt(
    `export PATH=/srv/arm:$PATH; ${await server.sh('towline token web2 --install')}`,
  );
  expect([code, stderr]).toEqual([1, expect.stringContaining('no Node runtime for Linux aarch64')]);
  expect(await server.sh('ls /opt')).toBe('');
});

test('an added runtime is handed out, and one that is not self-contained is refused', async () => {
  await server.sh(`mkdir -p /srv/node-v26.1.0-linux-x64/bin; cd /srv; cp /mnt/node node-v26.1.0-linux-x64/bin/node
    echo marked >> node-v26.1.0-linux-x64/bin/node; tar -cf node.tar node-v26.1.0-linux-x64
    towline server add-runtime node.tar`);
  const [hash] = (await server.sh('sha256sum /srv/node-v26.1.0-linux-x64/bin/node')).split(' ');
  expect(await server.sh('curl -fsk https://localhost:7373/install')).toContain(`runtime=${hash}`);
  expect((await server.attempt('towline server add-runtime /bin/sh')).stderr).toContain('not a self-contained Node');
});

test('a version that cannot check in is not switched to', async () => {
  await serve('7.0.0', 'throw new Error("broken");');
  await soon(journal, 60_000).toContain('Version 7.0.0 could not check in');
  expect(await version()).toBe(`towline ${manifest.version}`);
});

test('a version that fails only under systemd is taken back', async () => {
  await serve('8.0.0', 'if (process.env.NOTIFY_SOCKET) process.exit(1);');
  await soon(journal, 60_000).toContain(`so version ${manifest.version} is back`);
  await soon(async () => (await web.attempt('systemctl is-active towline-agent')).code).toBe(0);
  expect(await version()).toBe(`towline ${manifest.version}`);
});

test('a good version takes over, and goes on converging', async () => {
  await serve('9.0.0');
  await soon(journal, 60_000).toContain('Version 9.0.0 has checked in');
  expect(await web.sh('tail -c 7 /opt/towline/current/node')).toBe('marked');
  expect(await version()).toBe('towline 9.0.0');
  await server.publish(playbook('  tasks: [copy: { content: new, dest: /srv/new }]\n'));
  await soon(async () => (await web.attempt('cat /srv/new')).stdout).toBe('new');
});
