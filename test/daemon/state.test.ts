import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { readBlob } from '#agent/daemon/blobs.ts';
import { storedHistory } from '#agent/daemon/history.ts';
import { storedIdentity } from '#agent/daemon/identity.ts';
import { drainOutbox, enqueue } from '#agent/daemon/outbox.ts';
import { fitted } from '#agent/daemon/recorder.ts';
import { LAUNCHER } from '#shared/program.ts';
import { hashOf } from '#shared/wire/content.ts';
import { scratch, towline, writeFiles } from '../support/towline.ts';
import { contentOf, manifestOf, newKeys, stateFolder } from './support.ts';

test('a state folder of format 1 opens whole', async () => {
  const recap = { ok: 3, changed: 1, unreachable: 0, failed: 1, skipped: 0, rescued: 0, ignored: 0 };
  const documents = {
    'identity.json': { url: 'https://a.example', tls: 'pinned', trust: newKeys().trust, host: 'web1', credential: 'c' },
    'manifest.json': manifestOf({ revision: 'r2', content: contentOf() }),
    'history.json': {
      attempted: { revision: 'r2', content: 'b', check: false },
      applied: { revision: 'r1', content: 'a' },
    },
    'last-run.json': { boot: 'b', endedAt: 0, revision: 'r2', outcome: 'failed', check: false, recap },
    'journal.json': {
      intents: [{ topic: 'reload', shown: 'reload', play: 'all#0', task: 't', name: 'n', revision: 'b' }],
      stirred: {},
    },
    'pause.json': { by: 'ana', reason: 'disk swap', until: null },
    'outbox/000000000001-1-notable.json': { report: { id: 'x' } },
  };
  const folder = scratch(
    Object.fromEntries(Object.entries(documents).map(([name, value]) => [name, JSON.stringify({ format: 1, value })])),
  );
  const { stdout } = await towline(['agent', 'status', '--json'], { env: { TOWLINE_AGENT_DIR: folder } });
  expect(JSON.parse(stdout)).toMatchObject({
    host: 'web1',
    status: 'paused',
    attempted: 'r2',
    applied: 'r1',
    last_run: { outcome: 'failed', recap },
    pending_handlers: ['reload'],
    queued_reports: 1,
  });
});

test('state from a newer release, or damaged state, is refused by name and left as it is', () => {
  const folder = stateFolder();
  writeFiles(folder, { 'history.json': '{"format":2,"value":{}}' });
  expect(() => storedHistory.read()).toThrow(/history.json was written by a newer Towline/);
  writeFiles(folder, { 'history.json': '{"form', 'identity.json': '{"format":1,"value":{"host":"web1"}}' });
  expect(() => storedIdentity.read()).toThrow(/identity.json is damaged/);
  expect(() => storedHistory.read()).toThrow(/history.json is damaged/);
});

test('one damaged blob has all damaged ones dropped, to be fetched again', () => {
  const folder = stateFolder();
  const [one, other, sound] = ['a', 'b', 'c'].map((text) => hashOf(text));
  writeFiles(join(folder, 'blobs'), { [one]: '', [other]: '', [sound]: 'c' });
  expect(() => readBlob(one)).toThrow(/damaged/);
  expect(readdirSync(join(folder, 'blobs'))).toEqual([sound]);
});

test('a full outbox drops uneventful runs first, and keeps its order', async () => {
  const folder = stateFolder();
  mkdirSync(join(folder, 'outbox'));
  for (let id = 1; id <= 1000; id++) {
    const name = `${String(id).padStart(12, '0')}-1-${id === 1 ? 'notable' : 'quiet'}.json`;
    writeFileSync(join(folder, 'outbox', name), JSON.stringify({ format: 1, value: { report: { id } } }));
  }
  for (const id of [1001, 1002]) enqueue({ report: { id, outcome: 'converged', recap: { changed: 0 } } });
  const sent = [];
  await drainOutbox(async ({ report }) => void sent.push(report.id));
  expect([sent.length, ...sent.slice(0, 2), sent.at(-1)]).toEqual([1000, 1, 4, 1002]);
  expect(readdirSync(join(folder, 'outbox'))).toEqual([]);
});

test('a report that is too large keeps its failure', () => {
  const many = (status, fields) => Array.from({ length: 200 }, () => ({ name: 'n', status, ...fields }));
  const tasks = fitted(
    [...many('ok'), ...many('changed', { diff: 'é'.repeat(5000) }), { name: 'last', status: 'failed' }],
    50_000,
  );
  expect(Buffer.byteLength(JSON.stringify(tasks))).toBeLessThanOrEqual(50_000);
  expect(tasks.at(-1).name).toBe('last');
});

test('one apply waits for another, and the lock dies with its holder', async () => {
  const play = (script) => `- hosts: localhost\n  gather_facts: false\n  tasks:\n    - shell: ${script}\n`;
  const folder = scratch({
    'first.yml': play('echo first >> order; sleep 60'),
    'second.yml': play('echo second >> order'),
    order: '',
  });
  const env = { ...process.env, TOWLINE_AGENT_DIR: join(folder, 'state') };
  const apply = (name) =>
    spawn(process.execPath, [LAUNCHER, 'apply', '-i', 'localhost,', '-c', 'local', name], {
      cwd: folder,
      env,
      detached: true,
    });
  const order = () => readFileSync(join(folder, 'order'), 'utf8');
  const first = apply('first.yml');
  while (order() === '' && first.exitCode === null) await sleep(20);
  const second = apply('second.yml');
  expect(String(await once(second.stderr, 'data'))).toContain(`(${first.pid})`);
  expect(order()).toBe('first\n');
  process.kill(-first.pid, 'SIGKILL');
  expect(await once(second, 'exit')).toEqual([0, null]);
  expect(order()).toBe('first\nsecond\n');
});
