import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startServer } from '../support/server.ts';
import { scratch, towline } from '../support/towline.ts';
import { site } from './fleet.ts';

test('a backup of a running server, restored into a new folder, serves the same hosts', {
  timeout: 90_000,
}, async () => {
  const [first, backup, folder] = [await startServer(), join(scratch(), 'backup'), join(scratch(), 'new')];
  await first.run('publish', scratch(site(1)));
  const agent = await first.enrol('web1');
  await agent.once();
  await first.run('server', 'backup', backup);
  expect(statSync(backup).mode & 0o777).toBe(0o700);
  expect((await first.attempt('server', 'backup', backup)).stderr).toContain('exists already');
  expect((await first.attempt('server', 'restore', backup)).stderr).toContain('The server is running');
  await first.stop();

  expect((await towline(['server', 'restore', backup], { env: { TOWLINE_SERVER_DIR: folder } })).code).toBe(0);
  const second = await startServer([], { folder, port: first.port });
  const { revision } = JSON.parse(await second.run('runs', '--json'))[0];
  await second.run('publish', scratch(site(2)));
  expect((await agent.once()).code).toBe(0);
  expect((await second.status()).web1.revision).not.toBe(revision);

  await second.stop();
  expect(await first.run('server', 'restore', backup)).toMatch(/is now in .*replaced-/);
  writeFileSync(join(backup, 'towline.db'), 'cut short');
  const before = readdirSync(first.folder);
  expect((await first.attempt('server', 'restore', backup)).stderr).toContain('cannot be copied');
  expect(readdirSync(first.folder)).toEqual(before);
});
