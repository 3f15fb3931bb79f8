import { afterAll, beforeAll, expect, test } from 'vitest';
import { PASSWORD, vaulted } from '../support/vault.ts';
import { bootServer, type ServerHost, soon, type TestHost } from './fleet.ts';
import { boot } from './hosts.ts';

const secrets = (database) =>
  vaulted(`vault_db: ${database}\nvault_app: MARKER-app-token\nvault_unused: MARKER-unused\n`);
const inventory = (apps) => `[proxy]\nproxy1\n[app]\napp[1:${apps}]\n[db]\ndb1\n`;

const PROJECT = {
  'hosts.ini': inventory(2),
  'group_vars/all/vault.yml': secrets('MARKER-db-password'),
  'group_vars/all/vars.yml': 'db_password: "{{ vault_db }}"\n',
  'host_vars/app1.yml': `own: !vault ${JSON.stringify(vaulted('MARKER-app1-own'))}\n`,
  'files/db.key': vaulted('MARKER-db-key'),
  'templates/upstreams.j2':
    '{% for h in groups.app %}\nserver {{ hostvars[h].ansible_default_ipv4.address }};\n{% endfor %}\n',
  'site.yml': `
- hosts: proxy
  tasks:
    - template: { src: upstreams.j2, dest: /etc/upstreams }
- hosts: app
  tasks:
    - copy: { content: "{{ vault_app }} {{ own | default('none') }}", dest: /etc/app.conf, mode: '0644' }
- hosts: db
  tasks:
    - copy: { src: db.key, dest: /etc/db.key, mode: '0644' }
    - copy: { content: "{{ item }}\\n", dest: /etc/db.conf, mode: '0644' }
      loop: ["{{ db_password }}"]
    - command: echo {{ db_password | b64encode }}
      register: echoed
      changed_when: false
    - debug: { var: echoed.stdout }
    - command: ls /{{ db_password }}
      changed_when: false
      ignore_errors: true
    - slurp: { src: /etc/db.conf }
      register: slurped
    - debug: { msg: "{{ slurped.content }} {{ slurped.content | b64decode }}" }
    - lineinfile: { path: /etc/db.key, line: appended }
    - fail: { msg: "no luck with {{ db_password }}" }
      when: "'rotated' in db_password"
`,
};
const HOOK = `require('http').createServer((request, response) => {
  request.on('end', () => response.end()).pipe(require('fs').createWriteStream('/srv/alerts', { flags: 'a' }));
}).listen(9000, '127.0.0.1');`;
const MARKERS = ['app-token', 'app1-own', 'db-key', 'db-password', 'db-rotated', 'unused'];

let server: ServerHost;
const hosts: Record<string, TestHost> = {};

/** A text as it is, and as base64 holds it at each of the three offsets. */
function spellings(text) {
  return [text, ...[0, 1, 2].map((skip) => Buffer.from(text.slice(skip)).toString('base64').slice(0, 16))];
}

/** The markers in the files under some folders, in the journal, and in what some commands print. */
async function markersOn(host, folders, commands = 'true') {
  const printed = `journalctl --sync; journalctl -a -o cat; find ${folders} -type f -exec cat {} + || true; ${commands}`;
  await host.sh(`ls -d ${folders}; ${commands}`);
  host.write('/srv/wanted', [...MARKERS.map((marker) => `MARKER-${marker}`), PASSWORD].flatMap(spellings).join('\n'));
  const found = (await host.sh(`(${printed}) | grep -aoFf /srv/wanted | sort -u`)).split('\n');
  const isFound = (text) => spellings(text).some((spelling) => found.includes(spelling));
  return [...MARKERS.filter((marker) => isFound(`MARKER-${marker}`)), ...[PASSWORD].filter(isFound)];
}

async function join(name) {
  hosts[name] = await boot(name);
  await hosts[name].sh(`towline agent join ${await server.sh(`towline token ${name}`)}`);
  await hosts[name].sh('systemd-run -q -u towline-agent towline agent start');
}

const statusOf = (name) => async () => (await server.status(name)).status;
const upstreams = async () => (await hosts.proxy1.attempt('cat /etc/upstreams')).stdout;
const servers = (...names) => names.map((name) => `server ${hosts[name].address};\n`).join('');

beforeAll(async () => {
  server = await bootServer();
  server.write('/etc/towline-vault', PASSWORD);
  await server.sh(
    `sed -i 's|"$| --vault-password-file /etc/towline-vault --alert-webhook http://127.0.0.1:9000/"|' /etc/default/towline-server`,
  );
  server.write('/srv/hook.cjs', HOOK);
  await server.sh('systemd-run -q -u hook /mnt/node /srv/hook.cjs');
  await server.start();
  await server.publish(PROJECT);
});
afterAll(() => Promise.all([server, ...Object.values(hosts)].map((host) => host?.down())));

test('the proxy waits for the app hosts, and then has their addresses', async () => {
  await Promise.all(['proxy1', 'app1', 'db1'].map(join));
  await soon(statusOf('proxy1'), 60_000).toBe('waiting');
  expect(await upstreams()).toBe('');
  await join('app2');
  await soon(upstreams, 60_000).toBe(servers('app1', 'app2'));
});

test('a third app host comes into the upstreams by itself', async () => {
  await server.publish({ 'hosts.ini': inventory(3) });
  await join('app3');
  await soon(upstreams, 60_000).toBe(servers('app1', 'app2', 'app3'));
});

test('each host holds the secrets that it uses, and no other', async () => {
  for (const name of Object.keys(hosts)) await soon(statusOf(name), 60_000).toMatch(/^(changed|converged)$/);
  const held = (name) => markersOn(hosts[name], '/etc /var/lib/towline /var/cache/towline /tmp /root');
  expect(await Promise.all(['proxy1', 'app1', 'app2', 'db1'].map(held))).toEqual([
    [],
    ['app-token', 'app1-own'],
    ['app-token'],
    ['db-key', 'db-password'],
  ]);
});

test("after a rotation no secret, old or new, is in a log, a report, a page, an alert or the server's files", async () => {
  await server.publish({ 'group_vars/all/vault.yml': secrets('MARKER-db-rotated') });
  await soon(() => hosts.db1.read('/etc/db.conf'), 60_000).toBe('MARKER-db-rotated\n');
  await soon(async () => (await server.json('runs db1')).length, 60_000).toBeGreaterThan(1);
  await soon(async () => (await server.attempt('cat /srv/alerts')).stdout, 90_000).toContain('db1');
  const ids = (await server.json('runs db1')).map(({ id }) => id);
  const runs = ids.map((id) => `towline runs --id ${id}; towline runs --id ${id} --json`);
  const { token } = JSON.parse(await server.sh('cat /var/lib/towline/server/login.json'));
  const curl = 'curl -fsSk -b /tmp/cookies -c /tmp/cookies';
  await server.sh(`${curl} --data-urlencode token=${token} https://localhost:7373/login`);
  const paths = [
    '',
    'runs',
    'revisions',
    ...Object.keys(hosts).map((name) => `hosts/${name}`),
    ...ids.map((id) => `runs/${id}`),
  ];
  const pages = paths.map((path) => `${curl} https://localhost:7373/${path}`);
  expect(await server.sh(`${curl} https://localhost:7373/hosts/db1`)).toContain('vault_db');
  const shown = [
    'towline status --json || [ $? = 2 ]',
    'towline facts --json',
    'towline audit',
    'cat /srv/alerts',
    ...runs,
    ...pages,
  ].join('; ');
  expect(await markersOn(server, '/var/lib/private/towline /var/cache/private', shown)).toEqual([]);
  expect(await markersOn(hosts.db1, '/var/log', 'towline agent status --json')).toEqual([]);
});
