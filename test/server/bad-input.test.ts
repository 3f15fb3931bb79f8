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
