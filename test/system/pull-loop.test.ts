import { afterAll, beforeAll, expect, test } from 'vitest';
import { bootServer, NGINX, playbook, type ServerHost, soon, type TestHost } from './fleet.ts';
import { boot, stock } from './hosts.ts';

let server: ServerHost;
let web: TestHost;

const page = async () => (await web.attempt('curl -s localhost:8080')).stdout;
const reloads = () => web.sh('journalctl --sync; journalctl -u nginx | grep -c "Reloaded"');
const blobs = () => web.sh('stat -c "%n %i %Y" /var/lib/towline/agent/blobs/*');

beforeAll(async () => {
  await stock('faketime');
  server = await bootServer();
  web = await boot('web');
});
afterAll(() => Promise.all([server?.down(), web?.down()]));

test('a host joins, converges and reports, and nginx answers', async () => {
  await server.publish(NGINX);
  await web.sh(`towline agent join ${await server.sh('towline token web1')}`);
  await web.sh('towline agent once');
  await soon(page).toBe('hello from web1');
  expect((await server.status('web1')).recap).toMatchObject({ ok: 5, changed: 3, failed: 0 });
});

test('the second run changes nothing and fetches no blob', async () => {
  const before = await blobs();
  expect(await web.sh('towline agent once')).not.toMatch(/fetched [1-9]/);
  expect(await blobs()).toBe(before);
  expect(await server.status('web1')).toMatchObject({ status: 'converged', recap: { ok: 4, changed: 0 } });
});

test('a changed variable gives one change and one reload', async () => {
  const [before, { revision }] = [Number(await reloads()), await server.status('web1')];
  await server.publish({ 'group_vars/web.yml': 'greeting: welcome\n' });
  expect((await web.sh('towline agent once')).match(/^Changed: .*/gm)).toEqual([
    'Changed: Write the site',
    'Changed: Reload nginx',
  ]);
  await soon(page).toBe('welcome from web1');
  expect(Number(await reloads())).toBe(before + 1);
  const status = await server.status('web1');
  expect(status.recap).toMatchObject({ changed: 2, failed: 0 });
  expect(status.revision).not.toBe(revision);
});

test('facts that the server refuses are named in the reports, until it takes them', async () => {
  const warnings = async () => {
    await web.sh('towline agent once; towline agent once');
    const [{ id }] = await server.json('runs web1');
    return (await server.json(`runs --id ${id}`)).warnings;
  };
  web.write('/etc/ansible/facts.d/large.fact', JSON.stringify({ text: 'x'.repeat(20 * 2 ** 20) }));
  await web.sh('rm /var/lib/towline/agent/facts-sent.json');
  expect(await warnings()).toEqual([expect.stringMatching(/^The set of facts was refused.* 2 MiB/)]);
  await web.sh('rm /etc/ansible/facts.d/large.fact');
  expect(await warnings()).toEqual([]);
});

test('a bad template is put back, nginx still serves and survives a restart, and the run shows as failed', async () => {
  const good = web.read('/etc/nginx/conf.d/site.conf');
  await server.publish({ 'templates/site.conf.j2': 'server { lisen 8080; }\n' });
  expect(await web.attempt('towline agent once')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Put back: /etc/nginx/conf.d/site.conf'),
  });
  expect(web.read('/etc/nginx/conf.d/site.conf')).toBe(good);
  expect(await page()).toBe('welcome from web1');
  await web.sh('systemctl restart nginx');
  expect(await page()).toBe('welcome from web1');
  expect((await server.status('web1')).status).toBe('failed');
  expect(await web.sh('towline agent once --timer')).toMatch(/the next try is in \d+ s/);
});

test('a reload is not lost to a later failure', async () => {
  const gate = '    - command: test -e /run/open\n      changed_when: false\n  handlers:';
  await server.publish({ ...NGINX, 'site.yml': NGINX['site.yml'].replace('  handlers:', gate) });
  expect((await web.attempt('towline agent once')).code).toBe(2);
  expect(await page()).toBe('welcome from web1');
  expect(JSON.parse(await web.sh('towline agent status --json')).pending_handlers).toEqual(['Reload nginx']);
  await web.sh('touch /run/open; towline agent once');
  await soon(page).toBe('hello from web1');
  expect(await web.sh('towline agent once')).toContain('changed=0');
});

test('a clock that is a day out does not lock the host out', async () => {
  await web.sh('apt-get install -yqq faketime');
  for (const [shift, greeting] of [
    ['-1d', 'yesterday'],
    ['+1d', 'tomorrow'],
  ]) {
    await server.publish({ 'group_vars/web.yml': `greeting: ${greeting}\n` });
    await web.sh(`FAKETIME_DONT_FAKE_MONOTONIC=1 faketime -f ${shift} towline agent once`);
    await soon(page).toBe(`${greeting} from web1`);
    expect((await server.status('web1')).recap).toMatchObject({ changed: 2, failed: 0 });
  }
});

test('a service that crashed on a bad file until systemd gave up on it is started on the old one', async () => {
  web.write(
    '/etc/systemd/system/fragile.service',
    `[Unit]
StartLimitIntervalSec=1h
[Service]
ExecStart=/bin/sh -c 'grep -q good /etc/fragile && exec sleep infinity'
Restart=always
`,
  );
  const site = (content) =>
    playbook(`
  tasks:
    - { copy: { content: ${content}, dest: /etc/fragile }, notify: restart }
  handlers:
    - { service: { name: fragile, state: restarted }, listen: restart }
    - shell: grep -q good /etc/fragile || { until systemctl is-failed fragile; do sleep 0.1; done; exit 1; }
      listen: restart
`);
  await server.publish(site('good'));
  await web.sh('towline agent once');
  await server.publish(site('bad'));
  expect(await web.attempt('towline agent once')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Put back: /etc/fragile'),
  });
  expect((await web.attempt('systemctl is-active fragile')).stdout).toBe('active\n');
  expect((await server.status('web1')).pending_handlers).toEqual([]);
});
