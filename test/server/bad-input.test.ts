import { expect, test } from 'vitest';
import { feedBadRequests } from './bad-requests.ts';
import { openFleet, site } from './fleet.ts';

test('no route fails on wrong, empty, truncated or oversized input, and nothing is lost', async () => {
  const fleet = await openFleet();
  await feedBadRequests(fleet, fleet.routes, 2);
  expect(fleet.logged.filter((line) => JSON.parse(line).level >= 50)).toEqual([]);
}, 600_000);

test('a cut-off host pattern revokes nobody', async () => {
  const fleet = await openFleet();
  await fleet.publish(site('one'), { all: true });
  await fleet.enrol('web1', 'web2');
  await expect(fleet.api.send('POST', '/revoke', { filter: 'web[9:' })).rejects.toThrow('no partner');
  expect(await fleet.api.send('POST', '/revoke', { filter: 'web[1:]' })).toEqual({ hosts: ['web2'] });
});

test.each([
  [{ size: 1 }, /has \d+ bytes, not 1$/],
  [{ mode: 0o10000 }, /^snapshot.files.0.mode: /],
])('a file that is described wrongly is not published: %j', async (wrong, message) => {
  const fleet = await openFleet();
  const snapshot = await fleet.snapshot(site('one'));
  Object.assign(snapshot.files[0], wrong);
  await expect(fleet.api.send('POST', '/rollouts', { snapshot, source: 'test' })).rejects.toThrow(message);
});
