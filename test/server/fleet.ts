import { join } from 'node:path';
import { pino } from 'pino';
import { Agent } from 'undici';
import { expect, onTestFinished } from 'vitest';
import { diskFiles } from '#agent/project/disk-files.ts';
import { startServer } from '#server/server.ts';
import { dict } from '#shared/values/plain.ts';
import { encode } from '#shared/wire/codec.ts';
import { partHashes } from '#shared/wire/content.ts';
import { parseJoinString } from '#shared/wire/enrolment.ts';
import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import { SimulatedHost } from '../../bench/simulated-host.ts';
import { Connection } from '../../cli/operator/connection.ts';
import { sendProject } from '../../cli/operator/project.ts';
import { scratch } from '../support/towline.ts';
import { PASSWORD } from '../support/vault.ts';

/** A project whose one play prints `version` on every host. */
export function site(version, hosts = '[web]\nweb[1:2]\n', more = {}) {
  return { 'inventory.ini': hosts, 'site.yml': `- hosts: all\n  tasks:\n    - debug: {msg: ${version}}\n`, ...more };
}

export function failure(error = 'it broke') {
  const recap = { ok: 0, changed: 0, unreachable: 0, failed: 1, skipped: 0, rescued: 0, ignored: 0 };
  return {
    outcome: 'failed',
    recap,
    tasks: [{ name: 'Break', action: 'fail', play: 'all', status: 'failed', milliseconds: 1, error }],
  };
}

export function sendFacts(host, facts) {
  return host.call('PUT', AGENT_ROUTES.facts, { facts: encode(dict(facts)) });
}

/** Every blob of a host's manifest, by hash. */
export async function fetchAll(host, content = host.manifest.content) {
  const fetch = async (hash) => {
    const { status, body } = await host.call('GET', `${AGENT_ROUTES.blobs}/${hash}`);
    expect(status).toBe(200);
    return [hash, body] as const;
  };
  const parts = new Map(await Promise.all(partHashes(content).map(fetch)));
  const { files } = JSON.parse(String(parts.get(content.tree)));
  return new Map([...parts, ...(await Promise.all(files.map(({ hash }) => fetch(hash))))]);
}

/** A real server inside the test's process, with simulated hosts that speak to it over TLS. */
export async function openFleet({ folder = join(scratch(), 'server'), password = PASSWORD, ...options } = {}) {
  const logged = [];
  const log = pino({}, { write: (line) => logged.push(line) });
  const vaultKeys = password ? [{ label: 'default', password: Buffer.from(password) }] : [];
  const server = await startServer({ folder, disk: diskFiles, log, vaultKeys, listen: '127.0.0.1:0', ...options });
  let stopped: Promise<void> | undefined;
  const stop = () => (stopped ??= server.stop());
  onTestFinished(stop);
  const fleet = fleetAt(server.login, folder);
  return Object.assign(fleet, server, {
    logged,
    stop,
    async rollout() {
      await server.fleet.stepRollout();
      return (await fleet.api.get('/fleet')).rollout;
    },
  });
}

/** The operator's and the hosts' side of a server, wherever it runs. */
export function fleetAt(login, folder) {
  const line = new Agent({ connect: { ca: login.authority } });
  onTestFinished(() => line.destroy());
  const api = new Connection(login);
  const fleet = {
    ...{ login, folder, api, line, url: login.url },
    invite: async (request) => parseJoinString((await api.send('POST', '/join-strings', request)).join),
    async enrol(...names) {
      const hosts = [];
      for (const name of names) {
        hosts.push(new SimulatedHost(name, await fleet.invite({ host: name }), line));
        expect((await hosts.at(-1).join()).status).toBe(200);
      }
      return hosts;
    },
    snapshot: async (files, flags = {}) => (await sendProject(api, scratch(files), flags)).snapshot,
    async publish(files, { all = false, ...flags } = {}) {
      const snapshot = await fleet.snapshot(files, flags);
      return (await api.send('POST', '/rollouts', { snapshot, source: 'test', all })).rollout;
    },
    hosts: async (filter = '') =>
      Object.fromEntries((await api.list('/hosts', { filter })).map((host) => [host.host, host])),
    /** A request as anyone might make it. */
    async request(method, path, { headers = {}, body = undefined } = {}) {
      const answer = await line.request({ origin: login.url, method, path, headers, body });
      return { status: answer.statusCode, headers: answer.headers, text: await answer.body.text() };
    },
  };
  return fleet;
}
