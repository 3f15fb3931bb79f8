import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { feedBadRequests } from '../server/bad-requests.ts';
import { fleetAt, openFleet } from '../server/fleet.ts';
import { startServer } from '../support/server.ts';
import { Postgres } from './postgres.ts';

function onPostgres() {
  const postgres = new Postgres();
  onTestFinished(() => postgres.remove());
  return ['--database', postgres.newDatabase()];
}

test.each([
  ['SQLite', () => []],
  ['PostgreSQL', onPostgres],
])(
  'on %s and with little memory, no route fails on bad input, and nothing is lost',
  async (_name, database) => {
    const { routes } = await openFleet();
    const server = await startServer(database(), { more: { NODE_OPTIONS: '--max-old-space-size=400' } });
    execFileSync('prlimit', ['--pid', String(server.child.pid), '--data=1500000000']);
    await feedBadRequests(fleetAt(server.login, server.folder), routes, 12);
    expect(
      server
        .output()
        .split('\n')
        .filter((line) => /"level":[56]0/.test(line)),
    ).toEqual([]);
  },
  900_000,
);
