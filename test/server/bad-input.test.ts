import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failure, fetchAll, openFleet, site } from './fleet.ts';

/** Requests to each route. TOWLINE_FUZZ multiplies them. */
const TRIES = 6 * Number(process.env.TOWLINE_FUZZ ?? 1);

const TEXTS = [
  '',
  ' ',
  '0',
  '-1',
  '1e99',
  '9'.repeat(30),
  'nonsense',
  '\0',
  '\ud800',
  '../..',
  '__proto__',
  '~(',
  'web[9:',
  '"',
  'a and',
  'x'.repeat(900),
];
const VALUES = [
  ...TEXTS,
  undefined,
  null,
  true,
  -1,
  0,
  0.5,
  2 ** 31,
  2 ** 53 - 1,
  1e300,
  [],
  [null],
  {},
  { dict: [1] },
  'x'.repeat(60_000),
];
const QUERY = [
  'filter',
  'limit',
  'after',
  'since',
  'names',
  'status',
  'period',
  'sequence',
  'keys',
  'revision',
  'platform',
  'code',
];

function leaves(value, path = []) {
  const below = value && typeof value === 'object' ? Object.entries(value) : [];
  return [path, ...below.flatMap(([key, member]) => leaves(member, [...path, key]))];
}

function replaced(value, [key, ...rest], by) {
  if (key === undefined) return by;
  return Object.assign(structuredClone(value), { [key]: replaced(value[key], rest, by) });
}

/** A good body with one member spoilt, or cut short, or no JSON at all, or too deep or too large. */
function spoilt(good) {
  const text = JSON.stringify(good);
  const member = fc.tuple(fc.constantFrom(...leaves(good)), fc.constantFrom(...VALUES));
  return fc.oneof(
    { weight: 12, arbitrary: member.map(([path, by]) => JSON.stringify(replaced(good, path, by)) ?? '') },
    { weight: 1, arbitrary: fc.nat(text.length - 1).map((length) => text.slice(0, length)) },
    {
      weight: 2,
      arbitrary: fc.constantFrom(
        '',
        '\xff\0',
        `${'['.repeat(30_000)}${']'.repeat(30_000)}`,
        `"${'x'.repeat(100_000)}"`,
      ),
    },
  );
}

test('no route fails on wrong, empty, truncated or oversized input, and nothing is lost', async () => {
  const fleet = await openFleet();
  const first = await fleet.publish(site('one'), { all: true });
  const [host, bystander] = await fleet.enrol('web1', 'web2');
  for (const each of [host, bystander]) await each.pull();
  await bystander.report(failure('kept'));

  const signIn = async () => {
    const body = JSON.stringify({ token: fleet.login.token });
    const { headers } = await fleet.request('POST', '/login', {
      headers: { 'content-type': 'application/json' },
      body,
    });
    const cookie = String(headers['set-cookie']).split(';')[0];
    const { text } = await fleet.request('GET', '/', { headers: { cookie } });
    return { cookie, 'x-csrf-token': /name="csrf" value="([^"]+)"/.exec(text)[1] };
  };
  const snapshot = await fleet.snapshot(site('two'));
  const { sequence, revision } = host.manifest;
  const filter = 'web1';
  const run = { id: randomUUID(), sequence, revision, trigger: 'schedule', startedAt: Date.now(), milliseconds: 1 };
  const bodies = {
    join: { secret: 's'.repeat(43), host: 'web3', credential: 'c'.repeat(43) },
    reports: { ...run, ...failure() },
    facts: { facts: { dict: ['distribution', 'Debian', 'count', { int: '1' }] } },
    progress: { run: run.id, task: 'One', done: 1, changed: 0, failed: 0 },
    leases: { name: 'play', slots: 1 },
    credential: { credential: 'd'.repeat(43) },
    pause: { filter, reason: 'why', seconds: 1, pause: { reason: 'why', until: Date.now() } },
    missing: { hashes: ['0'.repeat(64)] },
    rollouts: { snapshot, source: 'test', all: true },
    plans: { ...run, plan: run.id, ...failure(), snapshot, filter, seconds: 1 },
    rollback: { revision },
    git: { url: `file://${fleet.folder}/absent`, branch: 'main', seconds: 0, choices: { tags: ['a'] } },
    'join-strings': { host: 'web-*', uses: 2, seconds: 60 },
    operators: { name: 'alice', role: 'admin', seconds: 60 },
    login: { token: fleet.login.token },
  };
  const names = { host: 'web1', id: '1', hash: '0'.repeat(64), action: 'pause', name: 'nobody', revision };
  const word = fc.constantFrom(...TEXTS).map((text) => encodeURIComponent(text.toWellFormed()));
  const query = fc.array(fc.tuple(fc.constantFrom(...QUERY), word), { maxLength: 2 });

  // The agents' routes come first, while their host is not revoked. New keys would only lock this test out.
  const routes = fleet.routes.filter(({ method, url }) => method !== 'HEAD' && !url.endsWith('/keys/rotate'));
  routes.sort((a, b) => Number(b.access === 'agent') - Number(a.access === 'agent'));
  const faults = [];
  for (const [seed, { method, url, access, page }] of routes.entries()) {
    const authorization = `Bearer ${access === 'agent' ? host.credential : fleet.login.token}`;
    const headers = { authorization, ...(page ? await signIn() : {}) };
    const good = bodies[url.split('/').at(-1)] ?? { filter: url.endsWith('/revoke') ? 'absent' : filter };
    const requests = fc.record({
      param: fc.option(fc.oneof(word, fc.constant('%ff')), { freq: 2 }),
      query,
      body: spoilt(good),
    });
    for (const { param, query, body } of fc.sample(requests, { seed, numRuns: TRIES })) {
      const path = `${url.replace(/:(\w+)/g, (_, name) => param ?? names[name])}?${query.map((pair) => pair.join('=')).join('&')}`;
      const sent =
        method === 'GET' ? { headers } : { headers: { ...headers, 'content-type': 'application/json' }, body };
      const { status, text } = await fleet.request(method, path, sent).catch((error) => {
        // The server may refuse an oversized body, and hang up, before it has all been sent.
        if (body.length > 65_536) return { status: 413, text: '{"error":"too large"}' };
        throw error;
      });
      const unclear = status >= 400 && !(page || text.startsWith('{"error":"'));
      if (status >= 500 || unclear || (status >= 400 && /\.ts:\d+:\d+|Cannot read prop|is not a function/.test(text)))
        faults.push(`${method} ${path.slice(0, 200)} ${sent.body?.slice(0, 1500)}: ${status} ${text.slice(0, 200)}`);
    }
  }
  expect(faults).toEqual([]);
  expect(fleet.logged.filter((line) => JSON.parse(line).level >= 50)).toEqual([]);

  expect((await fleet.api.get('/runs/1')).tasks).toMatchObject([{ error: 'kept' }]);
  await fleet.api.send('POST', '/rollback', { revision: first.revision });
  await bystander.pull();
  expect([...(await fetchAll(bystander)).values()].join()).toContain('msg: one');
  for (const path of ['/hosts', '/runs', '/rollouts', '/audit']) expect(await fleet.api.list(path)).not.toEqual([]);
}, 600_000);

test('a cut-off host pattern revokes nobody', async () => {
  const fleet = await openFleet();
  await fleet.publish(site('one'), { all: true });
  await fleet.enrol('web1', 'web2');
  await expect(fleet.api.send('POST', '/revoke', { filter: 'web[9:' })).rejects.toThrow('no partner');
  expect(await fleet.api.send('POST', '/revoke', { filter: 'web[1:]' })).toEqual({ hosts: ['web2'] });
});
