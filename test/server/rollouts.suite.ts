import { expect, test, vi } from 'vitest';
import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import { failure, fetchAll, sendFacts, site } from './fleet.ts';
import { later } from './protocol.suite.ts';

const EIGHT = '[web]\nweb[1:8]\n';
const names = (count) => Array.from({ length: count }, (_, index) => `web${index + 1}`);

/** Each host asks once. Gives those that now hold the revision, and did not before. */
async function takers(hosts, { revision }) {
  const without = hosts.filter((host) => host.manifest?.revision !== revision);
  await Promise.all(without.map((host) => host.pull()));
  return without.filter((host) => host.manifest.revision === revision);
}

const succeed = (hosts) => Promise.all(hosts.map((host) => host.report()));

export function rolloutSuite(open) {
  async function settled(inventory, hostNames) {
    const fleet = await open();
    const first = await fleet.publish(site('one', inventory));
    const hosts = await fleet.enrol(...hostNames);
    await succeed(await takers(hosts, first));
    return { fleet, first, hosts };
  }

  test('a revision goes to one host, then a quarter, then all; a bad one stops at one', async () => {
    const { fleet, first, hosts } = await settled(EIGHT, names(8));
    const bad = await fleet.publish(site('bad', EIGHT));
    const [canary, ...others] = await takers(hosts, bad);
    await canary.report(failure());
    expect([others, await takers(hosts, bad)]).toEqual([[], []]);
    expect(await fleet.rollout()).toMatchObject({ state: 'halted', reason: `${canary.name} failed` });
    const [newcomer] = await fleet.enrol('web8');
    await newcomer.pull();
    expect(newcomer.manifest.revision).toBe(first.revision);
    hosts[7] = newcomer;

    const good = await fleet.publish(site('good', EIGHT));
    const waves = [];
    for (let wave = await takers(hosts, good); wave.length > 0; wave = await takers(hosts, good)) {
      waves.push(wave.length);
      await succeed(wave);
    }
    expect([waves, (await fleet.rollout()).state]).toEqual([[1, 1, 6], 'complete']);

    const back = await fleet.api.send('POST', '/rollback');
    expect([back.revision, (await takers(hosts, first)).length]).toEqual([first.revision, 8]);
  });

  test('a host that has no revision yet waits for the wave before it', async () => {
    const fleet = await open();
    const [first, second] = await fleet.enrol('web1', 'web2');
    const { revision } = await fleet.publish(site('one'));
    await first.pull();
    const asking = second.pull();
    await vi.waitFor(() => expect(fleet.fleet.polls.size).toBe(1), 10_000);
    expect((await fleet.rollout()).hosts).toMatchObject({ running: 1, pending: 1 });
    await first.report();
    await asking;
    expect(second.manifest.revision).toBe(revision);
  });

  test('a failure that heals resumes the roll-out, and silence halts it', async () => {
    const { fleet, hosts } = await settled(EIGHT, names(8));
    const next = await fleet.publish(site('two', EIGHT));
    const [canary] = await takers(hosts, next);
    await canary.report(failure());
    expect((await fleet.rollout()).state).toBe('halted');
    await canary.report();
    const [second, ...more] = await takers(hosts, next);
    expect(more).toEqual([]);
    later(3600);
    await canary.pull();
    expect(await fleet.rollout()).toMatchObject({ state: 'halted', reason: `${second.name} fell silent` });
    await fleet.api.send('POST', '/revoke', { filter: second.name });
    expect((await fleet.rollout()).state).not.toBe('halted');
  });

  test('a host that joins during a roll-out, and that no play matches, holds nobody up', async () => {
    const { fleet, hosts } = await settled(EIGHT, names(2));
    const next = await fleet.publish(site('two', EIGHT));
    const [stranger] = await fleet.enrol('stranger');
    await stranger.pull();
    await succeed(await takers(hosts, next));
    await succeed(await takers(hosts, next));
    expect([stranger.manifest.content, (await fleet.rollout()).state]).toEqual([null, 'complete']);
  });

  test('an old failure, a wait for a peer and a pause halt nothing and prove nothing', async () => {
    const { fleet, hosts } = await settled(EIGHT, names(5));
    const [broken, waiting, paused, ...rest] = hosts;
    await broken.report(failure('disk 91% full'));
    await fleet.api.send('POST', '/pause', { filter: paused.name });
    const next = await fleet.publish(site('two', EIGHT));
    expect(await takers([paused, broken], next)).toEqual([broken]);
    await broken.report(failure('disk 92% full'));
    expect(await takers([waiting], next)).toEqual([waiting]);
    await waiting.report({ outcome: 'waiting', waitingFor: ['web7'] });
    expect(await takers(rest, next)).toHaveLength(1);
  });

  test('a publish that leaves the fault in does not try it on another host', async () => {
    const { fleet, hosts } = await settled(EIGHT, names(3));
    const [canary] = await takers(hosts, await fleet.publish(site('bad', EIGHT)));
    await canary.report(failure());
    const again = await fleet.publish(site('bad', EIGHT, { 'towline.yml': 'timeout: 2h\n' }));
    expect([again.state, await takers(hosts, again)]).toEqual(['halted', [canary]]);
  });

  test('towline.yml names the waves, the soak, and the schedule of each group', async () => {
    const inventory = '[staging]\nweb[1:2]\n[live]\nweb[3:4]\n[watched]\nweb5\n';
    const { fleet, hosts } = await settled(inventory, names(5));
    const settings =
      "schedule: '0 * * * *'\ngroups:\n  watched: {mode: audit}\nrollout:\n  waves: [staging]\n  soak: 1m\n";
    const next = await fleet.publish(site('two', inventory, { 'towline.yml': settings }));
    const wave = await takers(hosts, next);
    expect(wave.map(({ name, manifest }) => `${name} ${manifest.schedule.mode}`)).toEqual([
      'web1 enforce',
      'web2 enforce',
      'web5 audit',
    ]);
    expect(wave[0].manifest.schedule.cron).toBe('0 * * * *');
    await succeed(wave);
    expect(await takers(hosts, next)).toEqual([]);
    later(61);
    expect(await takers(hosts, next)).toHaveLength(2);
  });

  test('plans that overlap are each put to a host, oldest first, and one that expires holds up no other', async () => {
    const {
      fleet,
      hosts: [host],
    } = await settled(EIGHT, names(1));
    const ids = [];
    for (const [version, seconds] of [
      ['two', 600],
      ['three', 60],
      ['four', 600],
    ]) {
      const snapshot = await fleet.snapshot(site(version, EIGHT));
      ids.push((await fleet.api.send('POST', '/plans', { snapshot, seconds, filter: host.name })).id);
    }
    const offered = () => host.pull(20).then(() => host.manifest.plan?.id);
    const answer = (plan) => host.call('POST', AGENT_ROUTES.plans, { ...failure(), plan });
    expect(await offered()).toBe(ids[0]);
    const woken = offered();
    await answer(ids[0]);
    expect(await woken).toBe(ids[1]);
    later(61);
    expect(await offered()).toBe(ids[2]);
    await answer(ids[2]);
    const views = await Promise.all(ids.map((id) => fleet.api.get(`/plans/${id}`)));
    expect(views).toMatchObject([1, 0, 1].map((answered) => ({ finished: true, answered })));
  });

  test("a waiting host is woken by a publish, and by a change in a peer's fact that it reads", async () => {
    const fleet = await open();
    const [proxy, app] = await fleet.enrol('proxy', 'app');
    await proxy.pull();
    const woken = proxy.pull(60);
    const playbook =
      '- hosts: proxy\n  tasks:\n    - debug: {msg: "{{ hostvars[\'app\'].ansible_default_ipv4.address }}"}\n';
    await fleet.publish({ 'inventory.ini': 'proxy\napp\n', 'site.yml': playbook });
    expect((await woken).status).toBe(200);
    const received = async () => [...(await fetchAll(proxy)).values()].join();

    for (const address of ['10.0.0.7', '{{ 6 * 7 }}']) {
      await sendFacts(app, { default_ipv4: { address }, uptime_seconds: 1 });
      await vi.waitFor(async () => {
        await proxy.pull(1);
        expect(await received()).toContain(`"address","${address}"`);
      }, 10_000);
    }
    await sendFacts(app, { default_ipv4: { address: '{{ 6 * 7 }}' }, uptime_seconds: 2, kernel: '6.1' });
    await fleet.fleet.refreshShares();
    expect((await proxy.pull()).status).toBe(304);
  });
}
