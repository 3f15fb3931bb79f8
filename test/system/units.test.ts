import { afterAll, beforeAll, expect, test } from 'vitest';
import { boot, playOf } from './hosts.ts';

let host: Awaited<ReturnType<typeof boot>>;

/** The recap, and each use of systemctl. */
async function apply(tasks) {
  host.write('/root/site.yml', playOf(tasks));
  host.write('/root/calls', '');
  const output = await host.sh('PATH=/root/bin:$PATH towline apply -c local -i h, /root/site.yml');
  return { changed: Number(/changed=(\d+)/.exec(output)[1]), calls: host.read('/root/calls').split('\n').slice(0, -1) };
}

const running = (name, keywords = {}) => ({ service: { name, state: 'started', enabled: true }, ...keywords });

beforeAll(async () => {
  host = await boot('units');
  host.write('/root/bin/systemctl', '#!/bin/sh\necho "$*" >>/root/calls\nexec /usr/bin/systemctl "$@"\n', 0o755);
});
afterAll(() => host?.down());

test('services that are running and enabled cost one process between them', async () => {
  const { changed, calls } = await apply([running('cron'), running('ssh.service')]);
  expect([changed, calls]).toEqual([0, [expect.stringMatching(/^list-units .* cron .*ssh.service/)]]);
});

test('one process reads every unit whose result is kept', async () => {
  const seen = { assert: { that: "[a.status.Id, b.status.Id] == ['cron.service', 'ssh.service']" } };
  const { calls } = await apply([running('cron', { register: 'a' }), running('ssh', { register: 'b' }), seen]);
  expect(calls).toEqual(['show -- cron ssh']);
});

test('an alias, a timer and a unit that is not in memory are found too', async () => {
  host.write('/etc/systemd/system/idle.service', '[Service]\nExecStart=sleep 1d\n[Install]\nWantedBy=default.target\n');
  const tasks = [running('sshd'), running('apt-daily.timer'), running('idle')];
  expect([(await apply(tasks)).changed, (await apply(tasks)).changed]).toEqual([1, 0]);
  expect(await host.sh('systemctl is-active idle; systemctl is-enabled idle')).toBe('active\nenabled');
});

test('units that are off, masked or not, cost one more process between them', async () => {
  const off = (name) => ({ systemd: { name, state: 'stopped', enabled: false, masked: name === 'idle' } });
  const tasks = [off('idle2'), off('idle')];
  await host.sh(
    'cd /etc/systemd/system; systemctl disable --now idle; cp idle.service idle2.service; mv idle.service /lib/systemd/system; systemctl daemon-reload',
  );
  expect((await apply(tasks)).changed).toBe(1);
  const { changed, calls } = await apply(tasks);
  // The two run at once, so either may be first.
  expect([changed, calls.toSorted()]).toEqual([0, [expect.stringMatching(/^list-units/), 'show -- idle2 idle']]);
});

test.each([
  ['stopped', 'systemctl stop cron'],
  ['disabled', 'rm /etc/systemd/system/multi-user.target.wants/cron.service'],
  [
    'dead',
    `mkdir /etc/systemd/system/cron.service.d; printf '[Service]\\nRestart=no\\n' >/etc/systemd/system/cron.service.d/a.conf
     systemctl daemon-reload; kill -9 $(systemctl show --value -p MainPID cron);
     while systemctl -q is-active cron; do sleep 0.1; done`,
  ],
])('a service that is %s is put right', async (_, drift) => {
  await host.sh(drift);
  expect((await apply([running('cron')])).changed).toBe(1);
  expect(await host.sh('systemctl is-active cron; systemctl is-enabled cron')).toBe('active\nenabled');
});
