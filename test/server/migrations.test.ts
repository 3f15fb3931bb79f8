import { readFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { sqliteFile } from '#server/folder.ts';
import { SimulatedHost } from '../../bench/simulated-host.ts';
import { scratch } from '../support/towline.ts';
import { fetchAll, openFleet } from './fleet.ts';

function storeOfFirstRelease(more = '') {
  const folder = scratch();
  using database = new DatabaseSync(sqliteFile(folder));
  database.exec(readFileSync(new URL('first-release.sql', import.meta.url), 'utf8') + more);
  return folder;
}

test("the first release's store opens whole, and its host goes on", async () => {
  // Its CA is valid only from the day that it was made, whatever this machine's clock says.
  const fleet = await openFleet({ folder: storeOfFirstRelease(), plainHttp: true });
  const trust = { serial: 1, signingKey: '6UvjwDq_AnfgD__guQA9iCuy3Jf3ekguo5cQb7ff078' };
  const host = new SimulatedHost('web1', { url: fleet.url, trust }, fleet.line);
  host.credential = 'wsCSxfULCL4hQaWWkSdtOamIolzGEE2zauD5RxxaEEg';
  await host.pull();
  expect([...(await fetchAll(host)).values()].join()).toContain('msg: one');
  expect((await fleet.api.get('/runs/1')).tasks).toMatchObject([{ name: 'Break', error: 'it broke' }]);
  expect(Object.keys(await fleet.hosts('facts.distribution=Debian'))).toEqual(['web1']);
  expect((await fleet.api.send('POST', '/rollback', { revision: host.manifest.revision })).kind).toBe('rollback');
});

test("a later release's store is refused", async () => {
  const folder = storeOfFirstRelease("insert into kysely_migration values ('999-later', '2099-01-01');");
  await expect(openFleet({ folder })).rejects.toThrow('written by a newer Towline');
});
