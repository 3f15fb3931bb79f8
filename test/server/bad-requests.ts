import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { text as readText } from 'node:stream/consumers';
import { connect } from 'node:tls';
import * as fc from 'fast-check';
import { expect } from 'vitest';
import { hashOf } from '#shared/wire/content.ts';
import { AGENT_HEADERS } from '#shared/wire/protocol.ts';
import { failure, fetchAll, site } from './fleet.ts';

const TEXTS = [
  ...['', ' ', '0', '-1', '1e99', '9'.repeat(30), String(2 ** 53 - 1), 'nonsense', '\0', '\ud800', '../..'],
  ...['__proto__', '~(', 'web[9:', '"', 'a and', 'facts.\0=1', 'x'.repeat(900), 'x'.repeat(5000)],
];
const VALUES = [
  ...[...TEXTS, 'x'.repeat(60_000), undefined, null, true, -1, 0, 0.5, 2 ** 31, 2 ** 53 - 1, 1e300],
  ...[[], [null], {}, { dict: [1] }, { date: '2024-13-01' }],
];
const DEEP = `${'['.repeat(30_000)}${']'.repeat(30_000)}`;
const HEADERS = [...Object.values(AGENT_HEADERS), 'range', 'cookie', 'authorization', 'x-csrf-token', 'content-type'];
const FORM = 'application/x-www-form-urlencoded';
const HOLE = 'to be replaced';

function leaves(value, path = []) {
  const below = value && typeof value === 'object' ? Object.entries(value) : [];
  return [{ path, value }, ...below.flatMap(([key, member]) => leaves(member, [...path, key]))];
}

function replaced(value, [key, ...rest], by) {
  if (key === undefined) return by;
  return Object.assign(structuredClone(value), { [key]: replaced(value[key], rest, by) });
}

/**
 * Changes to a good request, made as they are needed since some are large. Those of the body as a whole are few.
 * The others put each bad value in each place.
 */
function spoilings({ method, url, schema, page, bodyLimit }, good) {
  const inUrl = [...TEXTS.map((text) => encodeURIComponent(text.toWellFormed())), '%ff'];
  const each = (places, values, change) => places.flatMap((place) => values.map((value) => () => change(place, value)));
  const ofMembers = [
    ...each(url.match(/(?<=:)\w+/g) ?? [], inUrl, (name, text) => ({ params: { [name]: text } })),
    ...each(Object.keys(schema?.querystring?.shape ?? {}), inUrl, (name, text) => ({ query: `${name}=${text}` })),
    ...each(Object.keys(schema?.querystring?.shape ?? {}), [1], (name) => ({ query: `${name}=1&${name}=2` })),
    ...each(HEADERS, ['', 'bytes=99999-', '%ff=%ff; \xff', '9'.repeat(15)], (name, text) => ({
      headers: { [name]: text },
    })),
  ];
  const ofWhole = [() => ({ query: 'x'.repeat(20_000) })];
  if (method === 'GET') return { ofWhole, ofMembers };

  const write = (body) => (page ? String(new URLSearchParams(body ?? '')) : (JSON.stringify(body) ?? ''));
  const text = write(good);
  const members = leaves(good).filter(({ path }) => !page || path.length > 0);
  const filled = (path, json) => ({ body: write(replaced(good, path, HOLE)).replace(`"${HOLE}"`, json) });
  const many = (item) => `[${`${item},`.repeat((Math.min(bodyLimit, 2 ** 23) - text.length) / 3 - 9)}${item}]`;
  const lists = members.filter(({ value }) => Array.isArray(value));
  ofWhole.push(
    ...['', '\xff\0', text.slice(0, text.length / 2), DEEP].map((body) => () => ({ body })),
    () => ({ headers: { 'content-type': page ? 'application/json' : FORM } }),
    () => ({ promised: text.length + 1 }),
    ...(schema?.body ? [() => ({ promised: bodyLimit + 1, refused: /413[\s\S]*limit of \d+ [KM]iB/ })] : []),
    ...each(lists.slice(0, 1), ['10', '""'], ({ path }, item) => filled(path, many(item))),
  );
  ofMembers.push(
    ...each(members, VALUES, ({ path }, by) => ({ body: write(replaced(good, path, by)) })),
    ...each(members, [DEEP, `{"dict":[],"more":${DEEP}}`], ({ path }, json) => filled(path, json)),
    ...each(lists.slice(1), ['10', '""', '{}'], ({ path }, item) => filled(path, many(item))),
  );
  return { ofWhole, ofMembers, text };
}

/** Promises a longer body than it sends. Unless a refusal is expected at once, it then hangs up. */
async function sendCutOff({ url, login }, method, path, { headers, body, promised, refused }) {
  const socket = connect({ host: '127.0.0.1', port: Number(new URL(url).port), ca: login.authority });
  await once(socket, 'secureConnect');
  const lines = Object.entries({ ...headers, host: 'towline', 'content-length': promised }).map((pair) =>
    pair.join(': '),
  );
  socket[refused ? 'write' : 'end'](`${method} ${path} HTTP/1.1\r\n${lines.join('\r\n')}\r\n\r\n${body}`);
  expect(await readText(socket), `${method} ${path}`).toMatch(refused ?? /^(HTTP\/1.1 [34]|$)/);
}

async function signIn(fleet) {
  const form = { headers: { 'content-type': FORM }, body: String(new URLSearchParams({ token: fleet.login.token })) };
  const cookie = String((await fleet.request('POST', '/login', form)).headers['set-cookie']).split(';')[0];
  const { text } = await fleet.request('GET', '/revisions', { headers: { cookie } });
  return { cookie, csrf: /name="csrf" value="([^"]+)"/.exec(text)[1] };
}

/** What the routes take, by the last word of their addresses. */
async function goodRequests(fleet, host) {
  const snapshot = await fleet.snapshot(site('two'));
  const { sequence, revision } = host.manifest;
  const filter = 'web1';
  const run = { id: randomUUID(), sequence, revision, trigger: 'schedule', startedAt: Date.now(), milliseconds: 1 };
  const plan = (await fleet.api.send('POST', '/plans', { snapshot, filter, seconds: 3600 })).id;
  const facts = { dict: ['distribution', 'Debian', 'count', { int: '1' }] };
  const bodies = {
    join: { secret: (await fleet.invite({ host: '*', uses: 99 })).secret, host: 'web3', credential: 'c'.repeat(43) },
    reports: { ...failure(), ...run, warnings: ['One'], exports: facts },
    facts: { facts },
    progress: { run: run.id, task: 'One', done: 1, changed: 0, failed: 0 },
    leases: { name: 'play', slots: 1 },
    credential: { credential: 'd'.repeat(43) },
    pause: { filter, reason: 'why', seconds: 1, pause: { by: 'root', reason: 'why', until: Date.now() } },
    missing: { hashes: [hashOf('{}')] },
    rollouts: { snapshot, source: 'test', all: true },
    plans: { ...failure(), plan, snapshot, filter, seconds: 1 },
    rollback: { revision },
    git: { url: `file://${fleet.folder}/absent`, branch: 'main', seconds: 0, choices: { tags: ['a'] } },
    'join-strings': { host: 'web-*', uses: 2, seconds: 60 },
    operators: { name: 'alice', role: 'admin', seconds: 60 },
    login: { token: fleet.login.token, code: '' },
    ':action': { reason: 'why', seconds: 1 },
  };
  const names = { host: 'web1', id: '1', hash: hashOf('{}'), action: 'pause', name: 'nobody', revision };
  return {
    names,
    bodyOf: (url) => bodies[url.split('/').at(-1)] ?? { filter: url.endsWith('/revoke') ? 'web3' : filter },
  };
}

/**
 * Feeds each route wrong, empty, truncated and oversized input. Of the ways to spoil one member, it tries `tries` for
 * each route; or with TOWLINE_FUZZ set, all.
 */
export async function feedBadRequests(fleet, routes, tries) {
  const first = await fleet.publish(site('one'), { all: true });
  const [host, bystander] = await fleet.enrol('web1', 'web2');
  for (const each of [host, bystander]) await each.pull();
  await bystander.report(failure('kept'));
  const { names, bodyOf } = await goodRequests(fleet, host);

  const faults = [];
  // The agents' routes come first, while their host is not revoked.
  const ordered = routes.toSorted((a, b) => Number(b.access === 'agent') - Number(a.access === 'agent'));
  for (const [seed, route] of ordered.filter(({ method }) => method !== 'HEAD').entries()) {
    const { method, url, access, page, schema } = route;
    const { cookie, csrf } = page ? await signIn(fleet) : {};
    const authorization = `Bearer ${access === 'agent' || url.startsWith('/install') ? host.credential : fleet.login.token}`;
    const usual = { authorization, cookie, 'content-type': page ? FORM : 'application/json' };
    const { ofWhole, ofMembers, text: good } = spoilings(route, { ...bodyOf(url), ...(page && { csrf }) });
    // Each rotation lengthens the server's chain of certificates.
    const count = url.endsWith('/keys/rotate') ? 0 : tries;
    const some =
      process.env.TOWLINE_FUZZ && count
        ? ofMembers
        : await fc.sample(fc.constantFrom(...ofMembers), { seed, numRuns: count });
    for (const [index, spoil] of [() => ({}), ...ofWhole, ...some].entries()) {
      const { params, query = '', ...change } = spoil();
      const path = `${url.replace(/:(\w+)/g, (_, name) => params?.[name] ?? names[name])}?${query}`;
      const sent = { body: good, ...change, headers: { ...usual, ...change.headers } };
      if (sent.promised) {
        await sendCutOff(fleet, method, path, sent);
        continue;
      }
      const { status, text } = await fleet
        .request(method, path, sent)
        .catch((error) => ({ status: 500, text: error.message }));
      // A spoilt request proves little if the good one that it came from is refused too. There is no repository to follow.
      const unsound = index === 0 && schema?.body && status >= 400 && !url.endsWith('/git');
      const clear = /^\{"error":"|role="alert">\w/m.test(text) && text.length < 20_000;
      const leaks = /\.[cjt]+s:\d+:\d+|Cannot read prop|is not a function|call stack/.test(text);
      if (status >= 500 || unsound || (status >= 400 && (!clear || leaks)))
        faults.push(
          `${method} ${path.slice(0, 200)} ${sent.body?.replace(/(.{1,3})\1{20,}/g, '$1...')}: ${status} ${text.slice(0, 200)}`,
        );
    }
  }
  expect(faults).toEqual([]);

  expect((await fleet.api.get('/runs/1')).tasks).toMatchObject([{ error: 'kept' }]);
  await fleet.api.send('POST', '/rollback', { revision: first.revision });
  await bystander.pull();
  expect([...(await fetchAll(bystander)).values()].join()).toContain('msg: one');
  const { cookie } = await signIn(fleet);
  for (const path of ['/', '/hosts/web1', '/runs', '/revisions'])
    expect((await fleet.request('GET', path, { headers: { cookie } })).status, path).toBe(200);
}
