import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#shared/source/error.ts';
import { AGENT_ROUTES, LEASE_SECONDS } from '#shared/wire/protocol.ts';
import { backoff } from '../daemon/backoff.ts';
import { Client, Unavailable } from '../daemon/client.ts';
import { enrolledIdentity } from '../daemon/identity.ts';

const MOST_FAILURES = 6;

const client = new Client(enrolledIdentity());
const body: unknown = JSON.parse(process.argv[3] ?? '');
let asking: Promise<unknown> = Promise.resolve();

async function ask(method: 'POST' | 'DELETE'): Promise<boolean> {
  client.adopt(enrolledIdentity());
  // In order, so that no renewal overtakes the release.
  const answer = asking.then(() => client.call(AGENT_ROUTES.leases, { method, body }));
  asking = answer.catch(() => {});
  return ((await answer) as { granted?: unknown } | undefined)?.granted === true;
}

async function take(): Promise<void> {
  for (let failures = 0; ;) {
    try {
      if (await ask('POST')) return;
      failures = 0;
      await sleep(500 + Math.random() * 1000);
    } catch (error) {
      if (!(error instanceof Unavailable) || ++failures === MOST_FAILURES) throw error;
      await sleep(backoff(failures, error.retryAfterMs));
    }
  }
}

process.stdin.on('data', () => void ask('DELETE').catch(() => {}));
process.stdin.on('end', () => void asking.then(() => process.exit()));
take().then(
  () => {
    setInterval(() => ask('POST').catch(() => {}), (LEASE_SECONDS * 1000) / 4);
    process.stdout.write('granted');
  },
  (error) => process.stdout.write(messageOf(error), () => process.exit()),
);
