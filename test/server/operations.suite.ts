import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { raiseAlerts } from '#server/operations/alerts.ts';
import { applyRetention } from '#server/operations/retention.ts';
import { countRuns } from '#server/operations/run-counts.ts';
import { deliverAlerts } from '#server/operations/webhook.ts';
import { serve } from '../support/http.ts';
import { failure, fetchAll, site } from './fleet.ts';

const DAY = 86_400_000;

/** A webhook that answers with each of `statuses` in turn, and then with 200. */
async function webhook(...statuses) {
  const taken = [];
  const address = await serve(async (request, response) => {
    const [body, status = 200] = [await json(request), statuses.shift()];
    if (status === 200) taken.push(body);
    response.writeHead(status).end();
  });
  return { taken, url: `${address}/hook` };
}

export function operationsSuite(openFleet) {
  async function twoHosts(options = {}) {
    const fleet = await openFleet(options);
    await fleet.publish(site(1), { all: true });
    const hosts = await fleet.enrol('web1', 'web2');
    for (const host of hosts) {
      await host.pull();
      await host.report();
    }
    return { fleet, hosts, store: fleet.fleet.store };
  }

  test('each change of state is alerted once, and hosts that change together share a message', async () => {
    const { fleet, hosts, store } = await twoHosts();
    const { url, taken } = await webhook();
    async function alerts(startedAt = 0) {
      await raiseAlerts(fleet.fleet, startedAt);
      await deliverAlerts(fleet.fleet, url);
      return taken.splice(0);
    }
    expect(await alerts()).toEqual([]);

    for (const host of hosts) await host.report(failure('<!channel> & more'));
    const [failed, ...rest] = await alerts();
    expect([failed, rest]).toMatchObject([{ kind: 'failed', state: 'firing', subjects: ['web1', 'web2'] }, []]);
    expect(failed.text).toContain('&lt;!channel&gt; &amp; more');
    await hosts[0].report(failure());
    expect(await alerts()).toEqual([]);

    const task = { name: 'x', action: 'copy', play: 'all', status: 'changed', milliseconds: 1, flapping: true };
    await hosts[0].report({ tasks: [task] });
    expect(await alerts()).toMatchObject([
      { kind: 'failed', state: 'resolved', subjects: ['web1'] },
      { kind: 'flapping', state: 'firing', subjects: ['web1'] },
    ]);

    await fleet.publish(site(2));
    await hosts[0].pull();
    await hosts[0].report(failure('new'));
    await fleet.rollout();
    expect(await alerts()).toContainEqual(expect.objectContaining({ kind: 'halted', state: 'firing' }));

    await store.write((db) =>
      db
        .updateTable('hosts')
        .set({ last_seen: Date.now() - DAY })
        .where('name', '=', 'web2')
        .execute(),
    );
    expect(await alerts(Date.now()), 'a server that has just started cannot tell').toEqual([]);
    expect(await alerts()).toMatchObject([{ kind: 'silent', state: 'firing', subjects: ['web2'] }]);
  });

  test('an alert that the webhook does not take is sent again, by the server itself', async () => {
    const { url, taken } = await webhook(500);
    const { hosts, fleet } = await twoHosts({ alertWebhook: url });
    await hosts[0].report(failure());
    await expect.poll(() => taken, { timeout: 25_000 }).toMatchObject([{ kind: 'failed', subjects: ['web1'] }]);
    expect(fleet.logged.join('')).toContain('will be sent again');
    expect(fleet.logged.join('')).not.toContain(url);
  });

  test('metrics count hosts and runs, for operators only', async () => {
    const { fleet, hosts } = await twoHosts();
    await hosts[0].report(failure());
    await countRuns(fleet.fleet);
    await countRuns(fleet.fleet);
    expect((await fleet.request('GET', '/metrics')).status).toBe(401);
    const { text } = await fleet.request('GET', '/metrics', {
      headers: { authorization: `Bearer ${fleet.login.token}` },
    });
    expect(text.split('\n')).toEqual(
      expect.arrayContaining([
        'towline_hosts{status="failed"} 1',
        'towline_hosts{status="converged"} 1',
        'towline_runs_total{status="converged"} 2',
        'towline_runs_total{status="failed"} 1',
      ]),
    );
  });

  test("retention drops old runs, but not a host's last", async () => {
    const fleet = await openFleet();
    await fleet.publish(site(1));
    const [busy, gone] = await fleet.enrol('web1', 'web2');
    const daysAgo = (days) => ({ startedAt: Date.now() - days * DAY });
    await Promise.all([busy.pull(), gone.pull()]);
    await gone.report(daysAgo(90));
    await busy.report({ ...daysAgo(31), ...failure() });
    await busy.report({ ...daysAgo(29), ...failure() });
    await busy.report(daysAgo(3));
    await busy.report(daysAgo(1));
    await busy.report();
    await countRuns(fleet.fleet);
    await applyRetention(fleet.fleet, (30 * DAY) / 1000);
    const runs = await fleet.api.list('/runs');
    expect(runs.map(({ started_at }) => Math.round((Date.now() - Date.parse(started_at)) / DAY))).toEqual([
      0, 1, 29, 90,
    ]);
    for (const { id } of runs) await fleet.api.get(`/runs/${id}`);
  });

  test('under retention the stored revisions stop growing, and those that are kept stay whole', async () => {
    const { fleet, hosts, store } = await twoHosts();
    const rows = async (table) => (await store.db.selectFrom(table).selectAll().execute()).length;
    async function publishAndAge(versions) {
      const revisions = [];
      for (const version of versions) revisions.push((await fleet.publish(site(version), { all: true })).revision);
      for (const host of hosts) {
        await host.pull();
        await host.report();
      }
      // Until the roll-out is seen to be complete, the revision before it is kept as the last good one.
      expect((await fleet.rollout()).state).toBe('complete');
      await store.write(async (db) => {
        await db.updateTable('rollouts').set({ created_at: 1 }).execute();
        await db.updateTable('blobs').set({ stored_at: 1 }).execute();
      });
      for (const _pass of [1, 2]) await applyRetention(fleet.fleet, 3600);
      return { revisions, sizes: [await rows('revisions'), await rows('shares'), await rows('blobs')] };
    }
    const first = await publishAndAge(Array.from({ length: 20 }, (_, i) => i + 2));
    const second = await publishAndAge([30, 31]);
    expect(second.sizes).toEqual(first.sizes);
    await fetchAll(hosts[0]);

    await expect(fleet.api.send('POST', '/rollback', { revision: first.revisions[0] })).rejects.toThrow('no revision');
    await fleet.api.send('POST', '/rollback', { revision: first.revisions[2] });
    await hosts[0].pull();
    expect([...(await fetchAll(hosts[0])).values()].join('')).toContain('msg: 4}');
  });
}
