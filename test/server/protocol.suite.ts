import { randomBytes } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { Agent } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { storeReport } from '#server/reports/runs.ts';
import { hashOf } from '#shared/wire/content.ts';
import { openManifest } from '#shared/wire/manifest.ts';
import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import { Report } from '#shared/wire/report.ts';
import { SimulatedHost } from '../../bench/simulated-host.ts';
import { Connection, loginWith } from '../../cli/operator/connection.ts';
import { failure, fetchAll, sendFacts, site } from './fleet.ts';

/** Moves the server's clock on, and nothing else. */
export function later(seconds) {
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  vi.setSystemTime(Date.now() + seconds * 1000);
  onTestFinished(() => vi.useRealTimers());
}

const statusOf = async (answer) => (await answer).status;

/** As a database that has stalled would. Gives what lets them through again. */
function holdWrites({ fleet }) {
  let release = () => {};
  const held = new Promise((resolve) => (release = resolve));
  fleet.background(fleet.store.write(() => held));
  onTestFinished(() => release());
  return release;
}

const large = { sequence: 1, revision: 'one', warnings: ['x'.repeat(70_000)] };

/** Five of them. A body of unknown length counts as the largest, and four of those are all that there is room for. */
async function stallUploads(fleet) {
  const hosts = await fleet.enrol('a', 'b', 'c', 'd', 'e');
  const stalled = hosts.map((host) => {
    const headers = { authorization: `Bearer ${host.credential}`, 'content-type': 'application/json' };
    const body = new PassThrough();
    body.write('{');
    return {
      body,
      answer: fleet.request('POST', AGENT_ROUTES.reports, { headers, body }).then((answer) => ({ ...answer, host })),
    };
  });
  return { hosts, stalled };
}

export function protocolSuite(open) {
  test('a host gets its own signed manifest and blobs, and nothing of another', async () => {
    const fleet = await open();
    const big = randomBytes(1_300_000);
    await fleet.publish({
      'inventory.ini': '[web]\nweb1\n[db]\ndb1\n',
      'host_vars/db1.yml': 'port: 5432\n',
      'files/big.bin': big,
      'site.yml':
        '- hosts: web\n  tasks: [ping: ]\n- hosts: db\n  tasks:\n    - copy: {src: big.bin, dest: "/x{{ port }}"}\n',
    });
    const [web, db] = await fleet.enrol('web1', 'db1');
    const first = JSON.parse((await web.pull()).body).manifest;
    await db.pull();
    expect(await statusOf(web.pull())).toBe(304);

    const [ofWeb, ofDb] = [await fetchAll(web), await fetchAll(db)];
    for (const [hash, bytes] of ofDb) expect(hashOf(bytes)).toBe(hash);
    expect(ofDb.has(hashOf(big))).toBe(true);
    expect([...ofWeb.values()].join()).not.toContain('5432');
    const foreign = [...ofDb.keys()].filter((hash) => !ofWeb.has(hash));
    expect(foreign).toContain(hashOf(big));
    for (const hash of foreign) expect(await statusOf(web.call('GET', `${AGENT_ROUTES.blobs}/${hash}`))).toBe(404);

    const headers = { authorization: `Bearer ${db.credential}`, range: 'bytes=600000-' };
    const rest = await fleet.line.request({
      origin: fleet.url,
      method: 'GET',
      path: `${AGENT_ROUTES.blobs}/${hashOf(big)}`,
      headers,
    });
    expect([rest.statusCode, hashOf(Buffer.from(await rest.body.arrayBuffer()))]).toEqual([
      206,
      hashOf(big.subarray(600_000)),
    ]);

    const held = { host: 'web1', sequence: web.manifest.sequence, signingKey: web.trust.signingKey };
    expect(openManifest(first, held).host).toBe('web1');
    expect(() => openManifest({ ...first, payload: first.payload.replace('enforce', 'enforcf') }, held)).toThrow(
      /signature/,
    );
    expect(() => openManifest(first, { ...held, host: 'db1' })).toThrow(/it is for web1/);
    await fleet.api.send('POST', '/converges', { filter: 'web1' });
    await web.pull();
    expect(() => openManifest(first, { ...held, sequence: web.manifest.sequence })).toThrow(/is lower than/);
  });

  test('every route is closed to strangers, and to credentials of the wrong kind', async () => {
    const fleet = await open();
    const [host] = await fleet.enrol('web1');
    const { token: reader } = await fleet.api.send('POST', '/operators', { name: 'grafana', role: 'read-only' });
    const call = ({ method, url }, token) =>
      statusOf(
        fleet.request(method, url.replace(/:\w+/g, '1'), {
          headers: token ? { authorization: `Bearer ${token}` } : {},
        }),
      );

    const routes = fleet.routes.filter(({ method }) => method !== 'HEAD');
    const opened = routes.filter(({ access, page }) => access === 'open' && !page).map(({ url }) => url);
    expect(opened.filter((url) => !/^\/(install|assets)/.test(url)).sort()).toEqual([
      '/agent/v1/join',
      '/authority.pem',
      '/healthz',
      '/hooks/git',
    ]);
    expect(routes.filter(({ access }) => !access)).toEqual([]);
    const statuses = [];
    for (const route of routes.filter(({ access }) => access !== 'open')) {
      for (const token of [undefined, route.access === 'agent' ? fleet.login.token : host.credential]) {
        statuses.push(await call(route, token));
        expect(route.page ? [303] : [401, 429], route.url).toContain(statuses.at(-1));
      }
      if (route.access === 'admin' && !route.page) expect(await call(route, reader), route.url).toBe(403);
    }
    expect([statuses[0], statuses.filter((status) => status !== 303).at(-1)]).toEqual([401, 429]);
    const writes = routes.filter(
      ({ url, method, access }) => url.startsWith('/api') && method !== 'GET' && access !== 'admin',
    );
    expect(writes.map(({ url }) => url)).toEqual(['/api/v1/sign-in-links']);

    const remote = new Connection(await loginWith(fleet.url, reader));
    expect(await remote.get('/me')).toEqual({ name: 'grafana', role: 'read-only' });
    expect(Object.keys((await remote.get('/openapi.json')).paths)).toContain('/api/v1/hosts');
    await expect(loginWith(fleet.url, reader.replace(/.{8}$/, '00000000'))).rejects.toThrow(/not the server/);
    await fleet.api.send('DELETE', '/operators/grafana');
    await expect(remote.get('/me')).rejects.toThrow(/Too many|token/);
  });

  test('join strings expire, run out, fix the name and never take over a host', async () => {
    const fleet = await open();
    const joins = (name, invitation) => statusOf(new SimulatedHost(name, invitation, fleet.line).join());
    const single = await fleet.invite({ host: 'web1' });
    expect(await joins('db1', single)).toBe(403);
    const web = new SimulatedHost('web1', single, fleet.line);
    expect([await statusOf(web.join()), await statusOf(web.join()), await joins('web1', single)]).toEqual([
      200, 200, 401,
    ]);

    const reusable = await fleet.invite({ host: 'web*', uses: 2 });
    expect([await joins('web1', reusable), await joins('db1', reusable)]).toEqual([409, 403]);
    const race = await Promise.all(['web2', 'web3', 'web4'].map((name) => joins(name, reusable)));
    expect(race.sort()).toEqual([200, 200, 401]);

    await web.pull();
    const poll = web.pull(60);
    await vi.waitFor(() => expect(fleet.fleet.polls.size).toBe(1), 10_000);
    await fleet.api.send('POST', '/revoke', { filter: 'web1' });
    expect([await statusOf(poll), await statusOf(web.report())]).toEqual([401, 401]);
    expect(await joins('web1', await fleet.invite({ host: 'web*', uses: 1 }))).toBe(409);

    const brief = await fleet.invite({ host: 'web9', seconds: 60 });
    later(61);
    expect(await joins('web9', brief)).toBe(401);
    const audit = await fleet.api.list('/audit');
    expect(audit.find(({ action }) => action === 'revoke')).toMatchObject({
      subject: 'web1',
      actor: expect.stringMatching(/^local/),
    });
  });

  test('credentials and keys rotate without locking a host out, and a clone is flagged', async () => {
    const fleet = await open();
    const [host] = await fleet.enrol('web1');
    const [old, next] = [host.credential, randomBytes(32).toString('base64url')];
    await host.call('PUT', AGENT_ROUTES.credential, { credential: next });
    const results = [];
    for (host.credential of [old, next, old, next]) results.push(await statusOf(host.pull()));
    expect(results).toEqual([200, 304, 401, 304]);

    const firstKey = host.trust.signingKey;
    await fleet.api.send('POST', '/keys/rotate');
    await fleet.api.send('POST', '/keys/rotate');
    const { authorities } = fleet.fleet.keys;
    for (const ca of authorities.toReversed()) {
      host.line = new Agent({ connect: { ca } });
      await host.pull();
    }
    expect([authorities.length, host.trust.serial, host.trust.signingKey === firstKey]).toEqual([3, 3, false]);

    const firstBoot = host.boot;
    const flags = [];
    for (host.boot of ['rebooted', firstBoot]) {
      await host.pull();
      flags.push((await fleet.hosts()).web1.flags);
    }
    expect(flags).toEqual([[], ['cloned']]);
  });

  test('reports are stored once, whole and small, and make the status', async () => {
    const fleet = await open();
    const { revision } = await fleet.publish(site('one'));
    const [web, stray] = await fleet.enrol('web1', 'stray');
    await web.pull();
    await stray.pull();
    const statuses = async () => Object.values(await fleet.hosts()).map(({ status }) => status);
    expect(await statuses()).toEqual(['unmatched', 'pending', 'never-seen']);

    const tasks = Array.from({ length: 100 }, (_, index) => ({
      ...{ name: `Task ${index}`, action: 'template', play: 'all', file: 'roles/web/tasks/main.yml', line: 5 * index },
      ...{ status: 'ok', milliseconds: ((index * 7919) % 5000) / 10 },
    }));
    await Promise.all([web.report({ id: 'same', tasks }), web.report({ id: 'same', tasks })]);
    const [run, ...others] = await fleet.api.list('/runs');
    expect([others, (await fleet.api.get(`/runs/${run.id}`)).tasks]).toEqual([[], tasks]);
    const { detail, ...columns } = await fleet.fleet.store.db.selectFrom('runs').selectAll().executeTakeFirst();
    expect(detail.length + Object.values(columns).join().length).toBeLessThan(700);
    expect((await fleet.hosts()).web1).toMatchObject({ status: 'converged', revision, recap: { ok: 100 } });

    await web.report(failure('a NUL \0 and an escape \x1b[2J'));
    await web.report({ startedAt: Date.now() - 3_600_000 });
    expect((await fleet.hosts()).web1).toMatchObject({
      status: 'failed',
      applied_revision: revision,
      failure: { task: 'Break' },
    });
    expect(await fleet.api.list('/runs', { filter: 'web', status: 'failed' })).toHaveLength(1);
    expect(await statusOf(web.report({ recap: null }))).toBe(400);
    expect(
      await statusOf(web.call('PUT', AGENT_ROUTES.facts, { facts: { dict: ['x', { template: '{{ 1 }}' }] } })),
    ).toBe(400);

    await fleet.api.send('POST', '/pause', { filter: 'web1', reason: 'repairs', seconds: 600 });
    await web.pull();
    expect([web.manifest.pause.reason, await statuses()]).toEqual(['repairs', ['unmatched', 'paused', 'never-seen']]);
    later(3600);
    expect(await statuses()).toEqual(['silent', 'silent', 'never-seen']);
  });

  test('one filter language selects by group, state and facts', async () => {
    const fleet = await open();
    await fleet.publish(site('one', '[web]\nweb[1:2]\n[db]\ndb1\n'));
    const [web1, web2, db1] = await fleet.enrol('web1', 'web2', 'db1');
    await sendFacts(web1, {
      memtotal_mb: 1024,
      distribution: 'Debian',
      distribution_version: '9',
      default_ipv4: { address: '10.0.0.1' },
    });
    await sendFacts(web2, {
      memtotal_mb: 16384,
      distribution: 'Rocky Linux',
      distribution_version: '10.1',
      interfaces: ['lo', 'eth0'],
    });
    await db1.pull();
    await db1.report(failure());
    const cases = {
      'group=web and facts.memtotal_mb<2048': 'web1',
      'facts.ansible_distribution_version >= 10 or status=failed': 'db1 web2',
      'facts.distribution="rocky linux"': 'web2',
      'facts.default_ipv4.address=10.0.*': 'web1',
      'facts.interfaces=eth0': 'web2',
      'facts.distribution!=Debian': 'db1 web2',
      'not (web1 or db) and last_seen<1h': 'web2',
      'all:!web2': 'db1 web1',
      'failure~BROKE and recap.failed>0': 'db1',
      'facts.default_ipv4.constructor~Object': '',
    };
    for (const [filter, hosts] of Object.entries(cases))
      expect(Object.keys(await fleet.hosts(filter)).join(' '), filter).toBe(hosts);
    const mistakes = {
      'staus=failed': /no field 'staus'/,
      'status=broken': /No status/,
      'web db': /'and' or 'or'/,
      '(web': /'\)' is missing/,
      'group=': /value is missing/,
    };
    for (const [filter, message] of Object.entries(mistakes))
      await expect(fleet.hosts(filter)).rejects.toThrow(message);

    const page = await fleet.api.get('/facts', { names: 'default_ipv4.address', limit: 1, after: 'db1' });
    expect(page).toEqual({ items: [{ host: 'web1', facts: { 'default_ipv4.address': '10.0.0.1' } }], next: 'web1' });
  });

  test('a lease admits so many hosts, and lapses with a holder that dies', async () => {
    const fleet = await open();
    const hosts = await fleet.enrol('a', 'b', 'c');
    const lease = { name: 'site.yml:1', slots: 2 };
    const take = async (host) => JSON.parse((await host.call('POST', AGENT_ROUTES.leases, lease)).body).granted;
    const granted = await Promise.all(hosts.map(take));
    expect(granted.toSorted()).toEqual([false, true, true]);
    const [holder, waiter] = [hosts[granted.indexOf(true)], hosts[granted.indexOf(false)]];
    await holder.call('DELETE', AGENT_ROUTES.leases, lease);
    expect([await take(waiter), await take(holder)]).toEqual([true, false]);
    later(61);
    expect(await take(holder)).toBe(true);
  });

  test('a server that cannot keep up tells agents when to come back', async () => {
    const fleet = await open();
    const [host, other] = await fleet.enrol('web1', 'web2');
    await other.pull();
    const run = { sequence: 1, revision: 'one' };
    const release = holdWrites(fleet);
    const reports = Array.from({ length: 9 }, () => statusOf(host.report(run)));
    expect(await Promise.race(reports)).toBe(429);
    expect(await statusOf(other.pull())).toBe(304);
    const report = Report.parse({
      ...failure(),
      ...run,
      id: 'one',
      trigger: 'schedule',
      startedAt: 0,
      milliseconds: 1,
    });
    const writes = Array.from({ length: 2300 }, (_, index) =>
      storeReport(fleet.fleet, { name: `host${index}`, state: null }, report, 0),
    );
    const { status, headers } = await other.pull();
    release();
    await Promise.all([...writes, ...reports]);
    expect([status, Number(headers['retry-after']) > 0]).toEqual([503, true]);
    expect(await statusOf(host.report(run))).toBe(204);
  });

  test('large reports are taken a few at a time, and hold up no small one', async () => {
    const { hosts, stalled } = await stallUploads(await open());
    const { status, headers, host: late } = await Promise.race(stalled.map(({ answer }) => answer));
    expect([status, Number(headers['retry-after']) > 0]).toEqual([503, true]);
    expect(await statusOf(hosts.find((host) => host !== late).report(large))).toBe(429);
    expect(await statusOf(late.report({ ...large, warnings: [] }))).toBe(204);
    for (const { body } of stalled) body.end();
    await Promise.all(stalled.map(({ answer }) => answer));
    expect(await statusOf(late.report(large))).toBe(204);
  });

  test('a large upload that drags on for 5 minutes loses its room to another', async () => {
    const { stalled } = await stallUploads(await open());
    const answers = stalled.map(({ answer }) => answer);
    const { host: late } = await Promise.race(answers);
    const ended = Promise.allSettled(answers);
    later(290);
    expect(await statusOf(late.report(large))).toBe(503);
    expect(await statusOf(late.report(large))).toBe(503);
    later(11);
    await expect.poll(() => statusOf(late.report(large))).toBe(204);
    expect((await ended).filter(({ status }) => status === 'rejected')).toHaveLength(4);
  });

  test('reports that arrive together are each stored for their own host, and the newest makes its status', async () => {
    const fleet = await open();
    await fleet.publish(site('one', 'web[1:4]\n'));
    const hosts = await fleet.enrol('web1', 'web2', 'web3', 'web4');
    await Promise.all(hosts.map((host) => host.pull()));
    const ago = (minutes) => ({ startedAt: Date.now() - minutes * 60_000 });
    const release = holdWrites(fleet);
    const reports = hosts.flatMap((host) =>
      [2, 1, 3].map((minutes) => host.report({ ...ago(minutes), ...failure(`"${host.name}", {${minutes}} \\`) })),
    );
    await vi.waitFor(() => expect(fleet.fleet.store.backlog).toBeGreaterThan(8), 10_000);
    release();
    await Promise.all(reports);
    expect(await fleet.api.list('/runs')).toHaveLength(12);
    for (const { host, failure, last_run } of Object.values(await fleet.hosts())) {
      const run = await fleet.api.get(`/runs/${last_run.id}`);
      expect([run.host, run.tasks[0].error, failure.message]).toEqual([host, ...Array(2).fill(`"${host}", {1} \\`)]);
    }
  });

  test("progress that comes after its run's report does not show the host as running", async () => {
    const fleet = await open();
    const [host] = await fleet.enrol('web1');
    await host.report({ id: 'over', sequence: 1, revision: 'one' });
    const shown = [];
    for (const run of ['over', 'next']) {
      await host.call('POST', AGENT_ROUTES.progress, { run, task: run, done: 1, changed: 0, failed: 0 });
      shown.push((await fleet.hosts()).web1.running?.task);
    }
    expect(shown).toEqual([undefined, 'next']);
  });

  test('a write that fails takes no other write with it', async () => {
    const { store } = (await open()).fleet;
    const insert = (topic) => store.write((db) => db.insertInto('reported').values({ topic, version: 1 }).execute());
    const results = await Promise.allSettled([insert('a'), insert('b'), insert('a'), insert('c')]);
    expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'fulfilled', 'rejected', 'fulfilled']);
    expect(await store.db.selectFrom('reported').select('topic').execute()).toHaveLength(3);
  });
}
