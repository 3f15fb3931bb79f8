import { expect, test } from 'vitest';
import { scratch, towline } from '../support/towline.ts';
import { failure, openFleet, sendFacts, site } from './fleet.ts';

test("the commands show what hosts sent as text, and work from elsewhere with an operator's token", async () => {
  const fleet = await openFleet();
  const run = (...args) => towline(args, { env: { TOWLINE_SERVER_DIR: fleet.folder } });
  expect((await run('publish', scratch(site('one')), '--tags', 'a,b')).stdout).toMatch(
    /^Published revision \w{12} with --tags a,b\.\n$/,
  );
  const [host] = await fleet.enrol('web1');
  await host.pull();
  await host.report(failure('\x1b[2J\x9b31m'));
  await sendFacts(host, { motd: '=HYPERLINK("x")' });
  const token = (await run('token', '--operator', 'alice', '--read-only')).stdout;
  const env = { XDG_CONFIG_HOME: scratch() };

  const [status, facts, detail] = await Promise.all([
    run('status'),
    run('facts', 'web1', '--fact', 'motd', '--csv'),
    run('runs', '--id', '1', '--json'),
    towline(['login', fleet.url], { env, input: token }),
  ]);
  expect(status.code).toBe(2);
  expect(status.stdout).toMatch(/^web1 +failed .*Break: \\x1b\[2J\\x9b31m$[\s\S]*override is in force: --tags a,b/m);
  expect(facts.stdout).toBe(`host,motd\nweb1,"'=HYPERLINK(""x"")"\n`);
  expect([detail.stdout.includes('\x9b'), JSON.parse(detail.stdout).tasks[0].error]).toEqual([false, '\x1b[2J\x9b31m']);
  expect((await towline(['pause', 'web1'], { env })).stderr).toContain('alice may only read');
});

test('a plan that no host tries is no success', async () => {
  const fleet = await openFleet();
  await fleet.publish(site('one'));
  await (await fleet.enrol('web1'))[0].pull();
  const plan = (version) =>
    towline(['plan', scratch(site(version)), '--timeout', '1s'], { env: { TOWLINE_SERVER_DIR: fleet.folder } });
  expect(await plan('two')).toMatchObject({ code: 2, stdout: expect.stringContaining('did not answer in time') });
  expect(await plan('one')).toMatchObject({ code: 0 });
});
