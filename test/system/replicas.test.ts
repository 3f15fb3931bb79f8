import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Agent } from 'undici';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { certifyAuthority, certifyServer, newTlsKey } from '#server/keys/certificates.ts';
import { authorityPem, parseJoinString } from '#shared/wire/enrolment.ts';
import { SimulatedHost } from '../../bench/simulated-host.ts';
import { fetchAll, openFleet, site } from '../server/fleet.ts';
import { operationsSuite } from '../server/operations.suite.ts';
import { protocolSuite } from '../server/protocol.suite.ts';
import { rolloutSuite } from '../server/rollouts.suite.ts';
import { startServer } from '../support/server.ts';
import { scratch, towline } from '../support/towline.ts';
import { Postgres } from './postgres.ts';

const STREAM_MODULE = '/usr/lib/nginx/modules/ngx_stream_module.so';

/** Debian's nginx, unpacked and not installed, so that it starts no service. */
function unpackNginx() {
  const folder = scratch();
  execFileSync('apt-get', ['update'], { stdio: 'pipe' });
  execFileSync('apt-get', ['download', 'nginx', 'libnginx-mod-stream'], { cwd: folder, stdio: 'pipe' });
  for (const file of readdirSync(folder)) execFileSync('dpkg-deb', ['--extract', file, 'root'], { cwd: folder });
  return join(folder, 'root');
}

let postgres: Postgres;
beforeAll(() => {
  postgres = new Postgres();
});
afterAll(() => postgres.remove());

describe('on PostgreSQL', () => {
  const open = (options = {}) => openFleet({ ...options, database: postgres.newDatabase() });
  protocolSuite(open);
  rolloutSuite(open);
  operationsSuite(open);
});

test("one command moves a SQLite server's data across", async () => {
  const before = await openFleet();
  await before.publish(site('one'));
  const [host] = await before.enrol('web1');
  await host.pull();
  await host.report();
  const database = postgres.newDatabase();
  const move = () => towline(['server', 'move', database], { env: { TOWLINE_SERVER_DIR: before.folder } });
  expect((await move()).stderr).toContain('The server is running');
  await before.stop();
  expect((await move()).stdout).toMatch(/^Copied \d+ rows/);
  expect((await move()).stderr).toContain('already used');

  const after = await openFleet({ database, listen: new URL(before.url).host });
  host.line = after.line;
  expect([(await host.pull()).status, (await host.report()).status]).toEqual([304, 204]);
  expect((await fetchAll(host)).size).toBeGreaterThan(0);
  expect((await after.api.list('/runs')).map(({ id }) => id)).toEqual([2, 1]);
});

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await probe[Symbol.asyncDispose]();
  return port;
}

function startNginx(settings, files = {}) {
  const root = unpackNginx();
  const folder = scratch({
    ...files,
    'nginx.conf': `load_module ${root}${STREAM_MODULE}; daemon off; user root; pid pid; events {} ${settings}`,
  });
  const nginx = spawn(join(root, 'usr/sbin/nginx'), ['-p', folder, '-c', 'nginx.conf', '-e', 'log'], {
    stdio: 'ignore',
  });
  onTestFinished(() => void nginx.kill());
}

test('with two replicas behind nginx, killing one under load loses no acknowledged report and stalls no roll-out', async () => {
  const [port, inventory] = [await freePort(), '[web]\nweb[1:40]\n'];
  const args = ['--database', postgres.newDatabase(), '--url', `https://127.0.0.1:${port}`];
  const [doomed, survivor] = await Promise.all([startServer(args), startServer(args)]);
  const upstreams = [doomed, survivor].map((replica) => `server 127.0.0.1:${replica.port};`).join(' ');
  startNginx(`stream { upstream towline { ${upstreams} } server { listen 127.0.0.1:${port}; proxy_pass towline; } }`);
  await doomed.run('publish', scratch(site('one', inventory)));
  const invitation = parseJoinString(await survivor.run('token', 'web*', '--uses', '40'));
  const line = new Agent({ connect: { ca: authorityPem(invitation.trust) } });
  const hosts = Array.from({ length: 40 }, (_, index) => new SimulatedHost(`web${index + 1}`, invitation, line));
  for (const host of hosts) await vi.waitFor(async () => expect((await host.join()).status).toBe(200), 10_000);
  await Promise.all(hosts.map((host) => host.pull()));

  const acknowledged = [];
  const deadline = Date.now() + 120_000;
  let running = true;
  async function live(host) {
    while (running && Date.now() < deadline) {
      const id = randomUUID();
      const answer = await host
        .pull(0.2)
        .then(() => host.report({ id }))
        .catch(() => undefined);
      if (answer?.status === 204) acknowledged.push(id);
    }
  }
  const load = Promise.all(hosts.map(live));
  await doomed.run('publish', scratch(site('two', inventory, { 'towline.yml': 'rollout: {soak: 2s}\n' })));
  await vi.waitFor(() => expect(new Set(hosts.map(({ manifest }) => manifest.revision)).size).toBe(2), 30_000);
  await doomed.stop('SIGKILL');
  const beforeKill = acknowledged.length;
  await vi.waitFor(async () => expect(await survivor.run('status')).toContain('is rolled out (40 of 40 hosts done)'), {
    timeout: 60_000,
    interval: 500,
  });
  running = false;
  await load;
  await line.destroy();

  const third = await openFleet({ database: args[1], password: '' });
  const stored = new Set(
    (await third.fleet.store.db.selectFrom('runs').select('report').execute()).map(({ report }) => report),
  );
  expect([beforeKill > 0, acknowledged.length > beforeKill]).toEqual([true, true]);
  expect(acknowledged.filter((id) => !stored.has(id))).toEqual([]);
});

test('behind nginx with a certificate of its own, an agent joins and runs, and a stranger is known by its address', async () => {
  const [port, authority, key] = [await freePort(), { name: 'Company CA', key: newTlsKey() }, newTlsKey()];
  const [url, ca] = [`https://127.0.0.1:${port}`, await certifyAuthority(authority)];
  const server = await startServer(['--behind-proxy', '--url', url]);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
  startNginx(
    `http { access_log off; ${temporary.join(' ')}
      server { listen 127.0.0.1:${port} ssl; ssl_certificate cert; ssl_certificate_key key;
        location / { proxy_pass ${server.login.url}; proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for; } } }`,
    { key, cert: await certifyServer(key, authority, ['127.0.0.1']) },
  );
  async function knock(localAddress) {
    const line = new Agent({ connect: { ca }, localAddress });
    const { statusCode } = await line.request({ origin: url, method: 'GET', path: '/api/v1/me' });
    await line.destroy();
    return statusCode;
  }
  await vi.waitFor(() => knock('127.0.0.2'), 10_000);
  for (let count = 1; count < 20; count++) await knock('127.0.0.2');
  expect([await knock('127.0.0.2'), await knock('127.0.0.3')]).toEqual([429, 401]);

  await server.run('publish', scratch(site('one')));
  const joining = ['agent', 'join', (await server.run('token', 'web1')).trim()];
  const untrusting = { TOWLINE_AGENT_DIR: scratch() };
  expect((await towline(joining, { env: untrusting })).stderr).toContain('certificate');
  const env = { ...untrusting, NODE_EXTRA_CA_CERTS: join(scratch({ ca }), 'ca') };
  for (const args of [joining, ['agent', 'once']]) expect(await towline(args, { env })).toMatchObject({ code: 0 });
  expect((await server.status()).web1.status).toBe('converged');
});

test('a converge on one replica wakes the agents of another, also after PostgreSQL restarts', async () => {
  const database = postgres.newDatabase();
  const [one, other] = [await openFleet({ database }), await openFleet({ database })];
  const [host] = await other.enrol('web1');
  await one.publish(site('one'));
  await host.pull();
  const poll = host.pull(60);
  await vi.waitFor(() => expect(other.fleet.polls.size).toBe(1), 10_000);
  const { id } = await one.api.send('POST', '/converges', { filter: 'all' });
  expect([(await poll).status, host.manifest.converge]).toEqual([200, id]);

  const next = host.pull(60);
  await vi.waitFor(() => expect(other.fleet.polls.size).toBe(1), 10_000);
  await new Promise((resolve) => setTimeout(resolve, 500));
  postgres.restart();
  await vi.waitFor(() => one.api.send('POST', '/pause', { filter: 'all', reason: 'again' }), 10_000);
  expect([(await next).status, host.manifest.pause.reason]).toEqual([200, 'again']);
});
