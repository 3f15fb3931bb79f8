import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { PassThrough } from 'node:stream';
import fastify from 'fastify';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Load } from '#server/access/load.ts';
import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import { scratch } from '../support/towline.ts';
import { failure, openFleet, sendFacts, site } from './fleet.ts';

// Each figure is that of docs/limits.md, and is tried from both sides.
const MIB = 2 ** 20;
const JSON_TYPE = { 'content-type': 'application/json' };

function padded(body, bytes) {
  return JSON.stringify(body).padEnd(bytes);
}

function refusal({ status, body }) {
  return `${status} ${JSON.parse(body).error}`;
}

async function oneHost() {
  const fleet = await openFleet();
  const [host] = await fleet.enrol('web1');
  return { fleet, host };
}

/** The answer to a request that only announces a body. */
async function announce(fleet, path, bytes, headers = {}) {
  const body = new PassThrough();
  body.write('{');
  const announced = { ...JSON_TYPE, 'content-length': String(bytes), ...headers };
  const { status, text } = await fleet.request('POST', path, { headers: announced, body });
  return `${status} ${JSON.parse(text).error}`;
}

test('a report may have 8 MiB', async () => {
  const { fleet, host } = await oneHost();
  const run = { id: 'one', sequence: 1, revision: 'one', trigger: 'schedule', startedAt: Date.now(), milliseconds: 1 };
  expect((await host.call('POST', AGENT_ROUTES.reports, padded({ ...failure(), ...run }, 8 * MIB))).status).toBe(204);
  const headers = { authorization: `Bearer ${host.credential}` };
  expect(await announce(fleet, AGENT_ROUTES.reports, 8 * MIB + 1, headers)).toMatch(/^413 .*limit of 8 MiB/);
});

test.each([
  ['2 MiB', 2 * MIB, (bytes) => ({ a: 'x'.repeat(bytes - '{"facts":{"dict":["a",""]}}'.length) })],
  ['5000 facts', 5000, (count) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`f${i}`, i]))],
  ['200 deep', 200, (depth) => ({ a: JSON.parse('['.repeat(depth) + ']'.repeat(depth)) })],
])("a host's facts may be %s", async (words, most, facts) => {
  const { host } = await oneHost();
  expect((await sendFacts(host, facts(most))).status).toBe(204);
  expect(refusal(await sendFacts(host, facts(most + 1)))).toContain(words);
});

test('a host may hold 16 leases', async () => {
  const { host } = await oneHost();
  const take = (index) => host.call('POST', AGENT_ROUTES.leases, { name: `site.yml:${index}`, slots: 1 });
  for (let index = 1; index <= 16; index++) expect((await take(index)).status).toBe(200);
  expect(refusal(await take(17))).toMatch(/^409 .*16 leases/);
  expect((await take(16)).status).toBe(200);
});

test.each([
  [8, 64 * 1024],
  [1, 64 * 1024 + 1],
])('a host may have %i uploads of %i bytes under way', async (most, bytes) => {
  const { fleet, host } = await oneHost();
  const headers = { ...JSON_TYPE, authorization: `Bearer ${host.credential}`, 'content-length': String(bytes) };
  const bodies = Array.from({ length: most + 1 }, () => new PassThrough());
  const answers = bodies.map((body) => {
    body.write(' ');
    return fleet.request('PUT', AGENT_ROUTES.facts, { headers, body });
  });
  expect((await Promise.race(answers)).text).toMatch(/at most 8 requests at once, and one of them over 64 KiB/);
  for (const body of bodies) body.end(padded({ facts: { dict: [] } }, bytes - 1));
  const statuses = (await Promise.all(answers)).map(({ status }) => status);
  expect(statuses.toSorted()).toEqual([...Array(most).fill(204), 429]);
});

test("an upload's room is free as soon as it has been answered", async () => {
  const [app, load] = [fastify(), new Load({ backlog: 0 })];
  onTestFinished(() => app.close());
  let admitted = false;
  app.post('/', (request, reply) => {
    load.admitUpload('web1', request, reply);
    reply.raw.end();
    load.admitUpload('web1', request, reply);
    admitted = true;
  });
  await fetch(await app.listen({ host: '127.0.0.1', port: 0 }), { method: 'POST', body: 'x'.repeat(70_000) });
  expect(admitted).toBe(true);
});

test.each([
  ['4000 characters', 4000, (length) => 'a'.repeat(length)],
  ['50 terms', 50, (count) => Array(count).fill('web1').join(' or ')],
  ['4 wildcards', 4, (count) => 'a*'.repeat(count)],
])('a filter of hosts may have %s', async (words, most, filter) => {
  const { fleet } = await oneHost();
  await fleet.publish(site('one'));
  expect(await fleet.hosts(filter(most))).toBeTypeOf('object');
  await expect(fleet.hosts(filter(most + 1))).rejects.toThrow(words);
});

test('an address may give 20 bad credentials in a minute, and a good one passes after them', async () => {
  const fleet = await openFleet();
  const statuses = [];
  for (let count = 1; count <= 21; count++) statuses.push((await fleet.request('GET', '/api/v1/hosts')).status);
  expect(statuses).toEqual([...Array(20).fill(401), 429]);
  expect(await fleet.hosts()).toEqual({});
});

test("a git webhook's body may have 1 MiB", async () => {
  const fleet = await openFleet();
  const { url } = fleet.routes.find((route) => /hook/.test(route.url));
  expect((await fleet.request('POST', url, { headers: JSON_TYPE, body: padded({}, MIB) })).text).toMatch(/signature/);
  expect(await announce(fleet, url, MIB + 1)).toMatch(/^413 .*limit of 1 MiB/);
});

test('a publish may have 64 MiB', async () => {
  const fleet = await openFleet();
  const authorization = `Bearer ${fleet.login.token}`;
  const body = padded({ snapshot: await fleet.snapshot(site('one')), source: 'test' }, 64 * MIB);
  const headers = { ...JSON_TYPE, authorization };
  expect((await fleet.request('POST', '/api/v1/rollouts', { headers, body })).status).toBe(200);
  expect(await announce(fleet, '/api/v1/rollouts', 64 * MIB + 1, headers)).toMatch(/^413 .*limit of 64 MiB/);
});

test('a file of inputs may have 16 MiB, and all of them count towards the publish', async () => {
  const fleet = await openFleet();
  const most = 'x'.repeat(16 * MIB);
  const outside = scratch({ a: most, b: most, c: most, more: `${most}x` });
  function publishWith(...names) {
    const inputs = { files: names.map((name) => `${outside}/${name}`) };
    return fleet.publish(site('one', 'web1\n', { 'towline.yml': JSON.stringify({ inputs }) }));
  }
  expect(await publishWith('a')).toMatchObject({ id: 1 });
  await expect(publishWith('more')).rejects.toThrow('at most 16 MiB');
  await expect(publishWith('a', 'b', 'c')).rejects.toThrow('its inputs come to more than 64 MiB');
});

test('the server keeps the connection of a change open for the 15 minutes that its command waits', async () => {
  const fleet = await openFleet();
  const sockets = new Map();
  const note = ({ request, socket }) => sockets.set(request.url, socket);
  subscribe('http.server.request.start', note);
  onTestFinished(() => void unsubscribe('http.server.request.start', note));
  vi.spyOn(fleet.fleet.evaluator, 'run').mockImplementation(async () => ({
    refusal: `it may be silent for ${sockets.get('/api/v1/rollouts').timeout / 60_000} minutes`,
  }));
  await expect(fleet.publish(site('one'))).rejects.toThrow('for 15 minutes');
});

test('an error or warning of a publish keeps 65,536 characters', async () => {
  const fleet = await openFleet();
  const long = "{{ 'x' * 100000 }}";
  const project = (play) => site('one', 'web1\n', { 'site.yml': JSON.stringify([play]) });
  const whole = /^(site\.yml:[\d:]+ )?.{65536}\n\[\d+ more characters are left out\]/;
  expect((await fleet.publish(project({ hosts: long }))).warnings).toContainEqual(expect.stringMatching(whole));
  await expect(
    fleet.publish(project({ hosts: 'all', tasks: [{ command: 'true', delegate_to: long }] })),
  ).rejects.toThrow(whole);
});
