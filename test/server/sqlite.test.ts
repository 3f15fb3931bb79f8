import { expect, test } from 'vitest';
import { openFleet, site } from './fleet.ts';
import { operationsSuite } from './operations.suite.ts';
import { later, protocolSuite } from './protocol.suite.ts';
import { rolloutSuite } from './rollouts.suite.ts';

protocolSuite(openFleet);
rolloutSuite(openFleet);
operationsSuite(openFleet);

test('hosts that could not call while the server was down still take their turns in a roll-out', async () => {
  const before = await openFleet();
  const [canary] = await before.enrol('web1', 'web2', 'web3');
  await before.publish(site('one', 'web[1:3]\n'));
  await canary.pull();
  await canary.report();
  await before.stop();
  later(3600);
  const after = await openFleet({ folder: before.folder });
  const canaryCalls = () =>
    after.fleet.store.write((db) =>
      db.updateTable('hosts').set({ last_seen: Date.now() }).where('name', '=', canary.name).execute(),
    );
  await canaryCalls();
  expect(await after.rollout()).toMatchObject({ state: 'rolling', hosts: { pending: 2 } });
  later(3600);
  await canaryCalls();
  expect((await after.rollout()).state).toBe('complete');
});
