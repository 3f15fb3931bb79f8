import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bootServer, localStatus, playbook, rollOut, type ServerHost, soon, type TestHost } from './fleet.ts';
import { boot } from './hosts.ts';

let server: ServerHost;
let web: TestHost;

const MOTD = `
  tasks:
    - name: Write the motd
      copy: { content: "managed\\n", dest: /etc/motd }
`;

const read = (path) => (existsSync(join(web.root, path)) ? web.read(path) : undefined);
const journal = () => web.sh('journalctl --sync; journalctl -t towline-agent -o cat');
const runCount = async () => (await journal()).match(/^Revision /gm)?.length ?? 0;
const agentPid = () => web.sh('systemctl show -P MainPID towline-agent');

beforeAll(async () => {
  server = await bootServer();
  web = await boot('daemon', { bare: true });
});
afterAll(() => Promise.all([server?.down(), web?.down()]));

test('one line takes a host with no Node to a running agent, which comes back after a reboot', async () => {
  await server.publish(playbook(MOTD));
  expect((await web.attempt('command -v node nodejs towline')).code).not.toBe(0);
  const line = await server.sh('towline token web1 --install');
  const unpinned = await web.attempt(line.replace(/sha256\/\/..../, 'sha256//AAAA'));
  expect(unpinned).toMatchObject({ code: 1, stderr: expect.stringContaining('pinned') });
  await web.sh(line);
  await soon(() => read('/etc/motd')).toBe('managed\n');
  expect(await web.attempt('systemd-analyze verify /etc/systemd/system/towline-*')).toEqual({
    code: 0,
    stdout: '',
    stderr: '',
  });
  expect(await server.attempt('systemd-analyze verify /etc/systemd/system/towline-*')).toEqual({
    code: 0,
    stdout: '',
    stderr: '',
  });

  await web.sh('systemctl stop towline-agent; rm /etc/motd');
  await web.reboot();
  await soon(() => read('/etc/motd')).toBe('managed\n');
});

test('a hand edit is repaired, and logged as a repair', async () => {
  await soon(async () => (await localStatus(web)).status).toBe('converged');
  await web.sh('sed -i s/managed/edited/ /etc/motd');
  await soon(() => read('/etc/motd')).toBe('managed\n');
  await soon(journal).toMatch(/\/etc\/motd changed\nRepaired: Write the motd.*\nRevision \S+ converged \(drift/);
});

test('with the server down drift is still repaired, and the reports arrive later, once each', async () => {
  const runs = async () => (await server.json('runs web1')).length;
  await soon(async () => (await localStatus(web)).queued_reports).toBe(0);
  const before = await runs();
  await server.stop();
  for (const queued of [1, 2]) {
    await web.sh('rm /etc/motd');
    await soon(async () => (await localStatus(web)).queued_reports).toBe(queued);
    expect(read('/etc/motd')).toBe('managed\n');
  }
  // As if the agent had been killed between the server's answer and deleting its copy.
  await web.sh('cd /var/lib/towline/agent/outbox; cp "$(ls | head -n 1)" 000000000009-1-notable.json');
  await server.start();
  await soon(async () => (await localStatus(web)).queued_reports, 60_000).toBe(0);
  expect(await runs()).toBe(before + 2);
});

test('a pause on the host holds off repairs until it expires, and the server shows it', async () => {
  await web.sh('towline agent pause --reason "disk swap" --for 10s; echo mine > /etc/motd');
  expect((await server.status('web1')).status).toBe('paused');
  expect(read('/etc/motd')).toBe('mine\n');
  await soon(() => read('/etc/motd')).toBe('managed\n');
  expect(await journal()).toMatch(/Paused by root until \S+: disk swap/);
});

test("the agent feeds systemd's watchdog", async () => {
  const fed = () => web.sh('systemctl show -P WatchdogTimestampMonotonic towline-agent');
  web.write('/etc/systemd/system/towline-agent.service.d/quick.conf', '[Service]\nWatchdogSec=6\n');
  await web.sh('systemctl daemon-reload; systemctl restart towline-agent');
  const [pid, first] = [await agentPid(), await fed()];
  await soon(fed).not.toBe(first);
  expect(await agentPid()).toBe(pid);
  await web.sh(
    'rm -r /etc/systemd/system/towline-agent.service.d; systemctl daemon-reload; systemctl restart towline-agent',
  );
});

test('an unguarded command and a restart run once for each revision, not for each tick', async () => {
  const project = (word) =>
    playbook(
      `
  tasks:
    - shell: echo ${word} >> /srv/log; env > /srv/environment
    - service: { name: cron, state: restarted }
`,
      "schedule: '* * * * * *'\n",
    );
  const cron = () => web.sh('systemctl show -P InvocationID cron');
  await rollOut(server, web, project('one'));
  const [restarted, runs] = [await cron(), await runCount()];
  await soon(runCount).toBeGreaterThan(runs + 1);
  expect([read('/srv/log'), await cron()]).toEqual(['one\n', restarted]);
  await rollOut(server, web, project('two'));
  expect(await cron()).not.toBe(restarted);
  await server.sh('towline converge web1');
  await soon(() => read('/srv/log')).toBe('one\ntwo\ntwo\n');
  expect(read('/srv/environment').match(/^\w+/gm).sort()).toEqual([
    'HOME',
    'LANG',
    'LOGNAME',
    'PATH',
    'PWD',
    'SHELL',
    'USER',
  ]);
});

test('a task that restarts the agent finishes, and a daemon that a task started lives on', async () => {
  const before = await agentPid();
  await rollOut(
    server,
    web,
    playbook(`
  tasks:
    - shell: sleep 600 </dev/null >/dev/null 2>&1 & echo $! > /run/sleeper
    - service: { name: towline-agent, state: restarted }
    - copy: { content: after, dest: /srv/after }
`),
  );
  expect(await agentPid()).not.toBe(before);
  expect(read('/srv/after')).toBe('after');
  await web.sh('kill $(cat /run/sleeper)');
  await soon(async () => (await server.status('web1')).recap).toMatchObject({ changed: 3, failed: 0 });
});

test('restarting the agent during an apt install does not break dpkg', async () => {
  web.write(
    '/srv/slow/DEBIAN/control',
    'Package: slow\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: slow\n',
  );
  web.write(
    '/srv/slow/DEBIAN/postinst',
    '#!/bin/sh\ntouch /srv/configuring\nuntil test -e /srv/go; do sleep 0.1; done\n',
    0o755,
  );
  await web.sh('dpkg-deb --build /srv/slow');
  const done = rollOut(server, web, playbook('  tasks:\n    - apt: { deb: /srv/slow.deb }\n'));
  await soon(() => read('/srv/configuring'), 60_000).toBe('');
  await web.sh('systemctl restart towline-agent; touch /srv/go');
  await done;
  expect(await web.sh("dpkg --audit; dpkg-query -Wf '${Status}' slow")).toBe('install ok installed');
});

test('a full disk harms no target file, and the agent goes on', async () => {
  await web.sh('mkdir /srv/small; mount -t tmpfs -o size=256k none /srv/small; echo old > /srv/small/file');
  await server.publish({
    ...playbook('  tasks:\n    - copy: { src: large, dest: /srv/small/file }\n'),
    'files/large': 'x'.repeat(500_000),
  });
  await soon(async () => (await server.status('web1')).status).toBe('failed');
  expect(await web.sh('ls -A /srv/small; cat /srv/small/file')).toBe('file\nold');

  await rollOut(server, web, playbook(MOTD));
  await web.sh(`systemctl stop towline-agent; cd /var/lib/towline; cp -a agent /srv/state
    mount -t tmpfs -o size=4m,mode=700 none agent; cp -a /srv/state/. agent; cat /dev/zero > agent/filler || true
    systemctl start towline-agent; echo edited > /etc/motd`);
  await soon(() => read('/etc/motd')).toBe('managed\n');
  await soon(async () => (await server.status('web1')).recap).toMatchObject({ changed: 1, failed: 0 });
  await web.sh('systemctl stop towline-agent; umount -l /var/lib/towline/agent; systemctl start towline-agent');
});

test('a hung run times out', async () => {
  await server.publish(playbook('  tasks:\n    - { name: Hang, command: sleep 601 }\n', 'timeout: 2s\n'));
  await soon(async () => (await localStatus(web)).last_run.error).toBe(
    "The run timed out after 2 s, in the task 'Hang'",
  );
  await rollOut(server, web, playbook(MOTD));
  expect(await web.sh('ps -eo args')).not.toContain('sleep 601');
});

test('a reboot task reports, reboots, converges at boot, and does not loop though its condition stays true', async () => {
  const { applied } = await localStatus(web);
  await server.publish(
    playbook(`
  tasks:
    - { stat: { path: /etc/motd }, register: motd }
    - { reboot: {}, when: motd.stat.exists }
    - copy: { content: booted, dest: /srv/booted }
`),
  );
  await soon(() => read('/srv/booted'), 90_000).toBe('booted');
  await soon(async () => (await localStatus(web)).applied).not.toBe(applied);
  expect(await web.sh('towline agent once')).toContain('held=1');
  expect((await journal()).match(/is waiting for a reboot|Rebooting/g)).toEqual([
    'is waiting for a reboot',
    'Rebooting',
  ]);
});

test('a reboot that does not happen is a failure, and the agent goes on', async () => {
  await server.publish(playbook('  tasks:\n    - reboot: { reboot_command: "echo refused >&2; false" }\n'));
  await soon(async () => (await server.status('web1')).status).toBe('failed');
  expect((await localStatus(web)).last_run.error).toBe('The host could not be rebooted: refused');
});

test('the timer does the same work with no resident process', async () => {
  await web.sh('towline agent install --timer; rm /etc/motd');
  await server.publish(playbook(MOTD));
  // The second start is for when the first has joined a firing from before the publish.
  await web.sh('systemctl start towline-agent-once || true; systemctl start towline-agent-once');
  expect([read('/etc/motd'), await agentPid()]).toEqual(['managed\n', '0']);
  expect(await web.sh('systemctl is-active towline-agent.timer')).toBe('active');
});

test('uninstalling leaves nothing of the agent', async () => {
  await web.sh('towline agent uninstall');
  expect(
    await web.sh("find /etc /opt /usr/local /var/lib /var/cache /run -name '*towline*' -not -path '/run/systemd/*'"),
  ).toBe('');
  expect(read('/etc/motd')).toBe('managed\n');
});
