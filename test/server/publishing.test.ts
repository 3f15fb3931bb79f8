import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { callerOf } from '#server/hosts/caller.ts';
import { nextManifest } from '#server/hosts/manifest.ts';
import { following } from '#server/publishing/following.ts';
import { hashOf } from '#shared/wire/content.ts';
import { scratch, writeFiles } from '../support/towline.ts';
import { PASSWORD, vaulted } from '../support/vault.ts';
import { fetchAll, openFleet, site } from './fleet.ts';

function repository(files) {
  const folder = scratch();
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd: folder });
  git('init', '--quiet', '--initial-branch=main');
  function commit(changed) {
    writeFiles(folder, changed);
    git('add', '--all');
    git('commit', '--quiet', '--message=Change');
  }
  commit(files);
  return { folder, url: `file://${folder}`, commit };
}

async function received(host) {
  await host.pull();
  return [...(await fetchAll(host)).values()].join('\n');
}

test('a broken project is refused by file and line, and the fleet keeps its revision', async () => {
  const fleet = await openFleet({ password: '' });
  const { revision } = await fleet.publish(site('one'));
  const broken = [
    [{ 'site.yml': '- hosts: all\n  roles: [missing]\n' }, /site\.yml:2.*'missing' was not found/],
    [{ 'towline.yml': 'mode: audit\nshedule: x\n' }, /no setting 'shedule'/],
    [{ 'towline.yml': 'groups:\n  wbe: {mode: audit}\n' }, /towline\.yml:2.*no group 'wbe'/],
    [{ 'group_vars/all.yml': vaulted('a: 1') }, /group_vars\/all\.yml:1[\s\S]*--vault-password-file/],
  ];
  for (const [files, message] of broken)
    await expect(fleet.publish(site('two', undefined, files))).rejects.toThrow(message);
  expect(await fleet.api.get('/fleet')).toMatchObject({ rollout: { revision }, refused: { state: 'refused' } });

  await expect(fleet.api.upload(`/blobs/${hashOf('a')}`, Readable.from([Buffer.from('b')]))).rejects.toThrow(/changed/);
  const snapshot = await fleet.snapshot(site('one'));
  for (const path of ['site.yml', 'site.yml/a/b']) {
    const files = [...snapshot.files, { ...snapshot.files[0], path }];
    await expect(
      fleet.api.send('POST', '/rollouts', { snapshot: { ...snapshot, files }, source: 'test' }),
    ).rejects.toThrow(/site.yml is in the snapshot twice/);
  }
  snapshot.files[0].path = '../escape';
  await expect(fleet.api.send('POST', '/rollouts', { snapshot, source: 'test' })).rejects.toThrow(/inside the project/);
});

test('no secret is stored or logged in the clear, and the vault password reaches no host', async () => {
  const fleet = await openFleet();
  const tasks = [
    "debug: {msg: \"{{ db_password }} {{ token }} {{ lookup('password', 'passwords/app') }}\"}",
    'copy: {src: key.pem, dest: /x}',
    'copy: {src: notes/, dest: /y}',
  ];
  const files = {
    'inventory.ini': 'web1\n',
    'group_vars/all/vault.yml': vaulted('db_password: MARKER-variable\n'),
    'files/key.pem': vaulted('MARKER-file'),
    'files/notes/forgotten': `${PASSWORD}\n`,
    'files/notes/readme': 'hello',
    'passwords/app': 'MARKER-imported\n',
    'site.yml': `- hosts: all\n  tasks:\n${tasks.map((task) => `    - ${task}\n`).join('')}`,
  };
  const { overrides } = await fleet.publish(files, { extraVars: ['token=MARKER-extra'], skipTags: ['slow'] });
  const [host] = await fleet.enrol('web1');
  const sent = await received(host);
  await host.report({ exports: { dict: ['key', 'MARKER-export'] } });
  expect(overrides).toEqual(['-e token', '--skip-tags slow']);
  for (const kind of ['variable', 'file', 'extra', 'imported']) expect(sent).toContain(`MARKER-${kind}`);
  expect(sent).not.toContain(PASSWORD);

  await fleet.stop();
  const stored = readdirSync(fleet.folder).map((name) => readFileSync(join(fleet.folder, name), 'latin1'));
  const everything = [...stored, ...fleet.logged].join();
  for (const text of ['MARKER', btoa('MARKER'), hashOf('MARKER-file'), PASSWORD, host.credential, 'PRIVATE KEY']) {
    expect(everything.includes(text), text).toBe(false);
  }
  rmSync(join(fleet.folder, 'data.key'));
  await expect(openFleet({ folder: fleet.folder, password: 'another' })).rejects.toThrow(/key that this server lacks/);
  expect(Object.keys(await (await openFleet({ folder: fleet.folder })).hosts())).toEqual(['web1']);
});

test('roles come from where they are installed or from git, and scripts run in the command', async () => {
  const fleet = await openFleet();
  const installed = scratch({
    'used/tasks/main.yml': '- debug: {msg: INSTALLED}\n',
    'unused/tasks/main.yml': '- ping:\n',
  });
  const role = repository({ 'tasks/main.yml': '- debug: {msg: FETCHED}\n' });
  const files = {
    'ansible.cfg': `[defaults]\nroles_path = ${installed}\ninventory = hosts.sh\n`,
    'hosts.sh': `#!/bin/sh\necho '{"web": ["web1"], "_meta": {"hostvars": {}}}'\n`,
    'requirements.yml': `roles:\n  - {name: fetched, src: "git+${role.url}", version: main}\n`,
    'site.yml': '- hosts: web\n  roles: [used, fetched]\n',
  };
  expect((await fleet.snapshot(files)).files.map(({ path }) => path).join()).not.toContain('unused');
  await fleet.publish(files);
  expect(await received((await fleet.enrol('web1'))[0])).toMatch(/INSTALLED[\s\S]*FETCHED|FETCHED[\s\S]*INSTALLED/);
});

test('a followed branch is published at a signed webhook, and a bad commit is shown as refused', async () => {
  const fleet = await openFleet();
  const repo = repository(site('one'));
  const { rollout, webhook } = await fleet.api.send('PUT', '/git', { url: repo.url, branch: 'main', seconds: 0 });
  async function hook(secret) {
    const headers = {
      'content-type': 'application/json',
      'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update('{}').digest('hex')}`,
    };
    const { status } = await fleet.request('POST', new URL(webhook.url).pathname, { headers, body: '{}' });
    await fleet.fleet.pollGit();
    return status;
  }
  const outside = scratch({ private: 'OF-THE-SERVER' });
  symlinkSync(join(outside, 'private'), join(repo.folder, 'link'));
  repo.commit(site('two'));
  expect([await hook('wrong'), (await fleet.rollout()).revision]).toEqual([401, rollout.revision]);
  expect(await hook(webhook.secret)).toBe(202);
  const second = await fleet.rollout();
  expect([second.revision === rollout.revision, second.by]).toEqual([false, 'git']);
  expect(await fleet.fleet.blobs.missing([hashOf('OF-THE-SERVER')])).toHaveLength(1);

  repo.commit({ 'towline.yml': 'inventory: hosts.sh\n', 'hosts.sh': `#!/bin/sh\ntouch ${outside}/ran\n` });
  await hook(webhook.secret);
  expect(await fleet.api.get('/fleet')).toMatchObject({
    rollout: { id: second.id },
    refused: { reason: expect.stringContaining('never runs on the server') },
  });
  expect(readdirSync(outside)).toEqual(['private']);
});

test('a followed branch is polled by the clock, and goes on after it could not be fetched', async () => {
  const fleet = await openFleet();
  const repo = repository(site('one'));
  const { rollout } = await fleet.api.send('PUT', '/git', { url: repo.url, seconds: 1 });
  const soon = (read) => expect.poll(read, { timeout: 30_000 });
  renameSync(join(repo.folder, '.git'), join(repo.folder, 'away'));
  await soon(async () => (await following(fleet.fleet)).error).toMatch(/cannot be fetched/);
  renameSync(join(repo.folder, 'away'), join(repo.folder, '.git'));
  repo.commit(site('two'));
  await soon(async () => (await fleet.api.get('/fleet')).rollout).toMatchObject({ id: rollout.id + 1, by: 'git' });
  await soon(async () => (await following(fleet.fleet)).error).toBeNull();
}, 90_000);

test('a commit whose settings are too large to parse in the server is refused', async () => {
  const fleet = await openFleet();
  for (const name of ['towline.yml', 'requirements.yml']) {
    const { url } = repository({ ...site('one'), [name]: '#'.repeat(2 ** 20 + 1) });
    await expect(fleet.api.send('PUT', '/git', { url })).rejects.toThrow(new RegExp(`^${name}:1.*1 MiB`));
  }
});

test('collections come from where they are installed or from git, and a host gets only the roles that it uses', async () => {
  const fleet = await openFleet();
  const role = (path, word) => ({ [`${path}/tasks/main.yml`]: `- debug: {msg: ${word}}\n` });
  const installed = scratch({
    ...role('ansible_collections/acme/named/roles/used', 'INSTALLED'),
    ...role('ansible_collections/acme/named/roles/other', 'OTHER'),
    ...role('ansible_collections/acme/unnamed/roles/used', 'UNNAMED'),
  });
  const { url } = repository({
    'sub/galaxy.yml': 'namespace: acme\nname: fetched\n',
    ...role('sub/roles/used', 'FETCHED'),
  });
  const files = {
    'inventory.ini': 'web1\n',
    'ansible.cfg': `[defaults]\ncollections_path = ${installed}\n`,
    'collections/requirements.yml': `collections:\n  - community.general\n  - {name: "${url}#/sub", type: git, version: main}\n`,
    'site.yml': '- hosts: all\n  roles: [acme.named.used, acme.fetched.used]\n',
  };
  expect((await fleet.snapshot(files)).files.map(({ path }) => path).join()).not.toContain('unnamed');
  await fleet.publish(files);
  const sent = await received((await fleet.enrol('web1'))[0]);
  expect(sent.match(/(?<=msg: )\w+/g).sort()).toEqual(['FETCHED', 'INSTALLED']);
});

/** Copies a stopped server's folder, and starts it again as `second`. `restore` puts the copy in its place. */
async function backUp(first) {
  await first.stop();
  const backup = scratch();
  cpSync(first.folder, backup, { recursive: true });
  const listen = new URL(first.url).host;
  const second = await openFleet({ folder: first.folder, listen });
  return { second, restore: () => second.stop().then(() => openFleet({ folder: backup, listen })) };
}

test('a server restored from a backup takes no host back, until something is published', async () => {
  const first = await openFleet();
  const old = await first.publish(site('one'));
  const [host] = await first.enrol('web1');
  await host.pull();

  const { second, restore } = await backUp(first);
  const newer = await second.publish(site('two'));
  await vi.waitFor(() => host.pull(), 10_000);
  expect(host.manifest.revision).toBe(newer.revision);

  const restored = await restore();
  host.line = restored.line;
  expect([(await host.pull()).status, (await restored.hosts()).web1.flags]).toEqual([304, ['ahead']]);
  await restored.publish(site('one'));
  await host.pull();
  expect([host.manifest.revision, (await restored.hosts()).web1.flags]).toEqual([old.revision, []]);
});

test.for(['one', 'two'])('after a restore, hosts that are ahead take turns to run version %s', async (version) => {
  const first = await openFleet();
  await first.publish(site('one'));
  const hosts = await first.enrol('web1', 'web2');
  for (const host of hosts) await host.pull().then(() => host.report());

  const { second, restore } = await backUp(first);
  await second.publish(site('two'), { all: true });
  for (const host of hosts) await Object.assign(host, { line: second.line }).pull();
  const forgotten = hosts[0].manifest;

  const restored = await restore();
  for (const host of hosts) await Object.assign(host, { line: restored.line }).pull();
  const { revision } = await restored.publish(site(version));
  const [canary, other] = hosts;
  expect([(await canary.pull()).status, (await other.pull()).status]).toEqual([200, 304]);
  // The answer is lost on its way, and a run of the manifest that the restore lost comes in late.
  canary.manifest = forgotten;
  await canary.report();
  expect((await restored.rollout()).hosts).toMatchObject({ running: 1, done: 0 });
  await canary.pull();
  expect(canary.manifest.revision).toBe(revision);
  expect(canary.manifest.admitted).toBeGreaterThan(forgotten.admitted);
  await canary.report();
  await restored.rollout();
  expect((await other.pull()).status).toBe(200);
  await other.report();
  expect((await restored.rollout()).state).toBe('complete');
});

test('a host whose turn was reported after the backup is given another', async () => {
  const first = await openFleet();
  await first.publish(site('one'));
  const [host] = await first.enrol('web1');
  await host.pull().then(() => host.report());
  await first.publish(site('two'), { all: true });

  const { second, restore } = await backUp(first);
  await Object.assign(host, { line: second.line }).pull();
  const taken = host.manifest.admitted;
  await host.report();

  const restored = await restore();
  await Object.assign(host, { line: restored.line }).pull();
  expect(host.manifest.admitted).toBeGreaterThan(taken);
  await host.report();
  expect((await restored.rollout()).state).toBe('complete');
});

test('a manifest is made again if the host was given another revision meanwhile', async () => {
  const fleet = await openFleet();
  await fleet.publish(site('one'));
  const [host] = await fleet.enrol('web1');
  const outdated = await callerOf(fleet.fleet, host.credential);
  await fleet.publish(site('two'), { all: true });
  expect(await nextManifest(fleet.fleet, outdated, { sequence: 0, keys: 0, wait: 0 })).toBe('raced');
});
