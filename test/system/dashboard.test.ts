import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import { failure, openFleet, sendFacts, site } from '../server/fleet.ts';
import { launchBrowser } from '../support/browser.ts';
import { startServer } from '../support/server.ts';
import { scratch, towline, writeFiles } from '../support/towline.ts';

const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
const SECRET = 'marker-91c2e7';
const LIVE = { timeout: 30_000 };

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

/** A tab that notes each script error, breach of the content security policy, and request to another origin. */
async function openTab(server) {
  const context = await browser.newContext({ baseURL: server.login.url, ignoreHTTPSErrors: true });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(server.login.url) || faults.push(request.url()));
  const text = (selector = 'main') => page.locator(selector).innerText();
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const follow = (name) => page.getByRole('link', { name }).first().click();
  async function signIn(token = server.login.token) {
    await page.goto('/');
    await page.getByLabel('Operator token').fill(token);
    await page.keyboard.press('Enter');
    await page.waitForURL(`${server.login.url}/`);
  }
  return { page, context, faults, text, press, follow, signIn };
}

/** Three real agents, each of which keeps one file in a scratch folder. */
async function startFleet() {
  const out = scratch();
  // A report has no diff for a file in a private folder.
  chmodSync(out, 0o755);
  const project = scratch({
    password: 'sesame',
    'inventory.ini': '[web]\nweb1\nweb2\n[db]\ndb1\n',
    'group_vars/all/main.yml': `greeting: hello\nbroken: false\nsmtp_password: plain-${SECRET}\n`,
    'group_vars/all/vault.yml': `api: ${SECRET}\n`,
    'host_vars/web1.yml': `motto: '${MARKUP}'\nbroken: false\n`,
    'site.yml': `- hosts: all
  gather_facts: false
  tasks:
    - name: Greet
      copy: {content: "{{ greeting }}\\n", dest: "${out}/{{ inventory_hostname }}", mode: "0644"}
    - name: Keep the key
      copy: {content: "{{ api }}", dest: "${out}/{{ inventory_hostname }}.key", mode: "0600"}
    - name: "Check <b>it</b> \\e[31m"
      fail: {msg: '${MARKUP}'}
      when: broken
`,
  });
  const vault = ['--vault-password-file', join(project, 'password')];
  await towline(['vault', 'encrypt', ...vault, 'group_vars/all/vault.yml'], { cwd: project });
  const server = await startServer(vault);
  await server.run('publish', project, '--all');
  for (const host of ['web1', 'web2', 'db1']) (await server.enrol(host)).start();
  const settled = (...statuses) =>
    expect.poll(async () => Object.values(await server.status()).map(({ status }) => status), LIVE).toEqual(statuses);
  await settled('changed', 'changed', 'changed');
  const edit = (variables) => writeFiles(project, { 'group_vars/all/main.yml': variables });
  return { server, project, out, edit, settled };
}

test('signing in and out, cookies, CSRF and the content security policy', async () => {
  const server = await startServer();
  const { page, context, text, press, signIn, faults } = await openTab(server);
  await page.goto('/revisions');
  expect(page.url()).toBe(`${server.login.url}/login`);
  await page.getByLabel('Operator token').fill('wrong');
  await press('Sign in');
  expect(await text()).toContain('unknown or has expired');

  await signIn();
  expect(await text()).toMatch(/No host has joined yet.*Add the first host.*towline token --install/s);
  expect(await context.cookies()).toMatchObject([{ httpOnly: true, secure: true, sameSite: 'Strict' }]);
  expect(faults).toEqual([]);

  await page.evaluate(() => {
    document.head.append(Object.assign(document.createElement('script'), { textContent: 'window.ran = true' }));
  });
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(faults).toHaveLength(1);

  for (const form of [{}, { csrf: 'forged' }])
    expect((await context.request.post('/logout', { form })).status()).toBe(403);
  const cookies = await context.cookies();
  await press('Sign out');
  await context.addCookies(cookies);
  await page.goto('/');
  expect(page.url()).toBe(`${server.login.url}/login`);

  const link = new URL((await server.run('login', '--browser')).trim());
  await page.goto(link.pathname + link.search);
  await press('Sign in');
  expect(await text('header')).toContain('Sign out');

  await context.clearCookies();
  await page.waitForURL(`${server.login.url}/login`);
  await page.goto(link.pathname + link.search);
  await press('Sign in');
  expect(await text()).toContain('has been used');

  await signIn();
  await server.stop();
  await page.getByText('The server does not answer').waitFor();
});

test('from the fleet to the cause of a failure, and back to an earlier revision', async () => {
  const { server, project, out, edit, settled } = await startFleet();
  const { page, text, press, follow, signIn, faults } = await openTab(server);
  await signIn();
  expect(await text('h1')).toBe('All 3 hosts are well');
  await expect.poll(() => text('figcaption'), LIVE).toContain('3 changed');
  await follow('4h');
  expect(await text('figcaption')).toContain('4h ago');

  edit('greeting: goodbye\nbroken: true\n');
  await server.attempt('plan', project);
  await server.run('publish', project, '--all');
  await page.getByLabel('Filter').fill('half-typed');
  await expect.poll(() => text('h1'), LIVE).toMatch(/^2 hosts are failing/);
  expect(await text('#hosts tbody tr:first-child')).toMatch(/^db1\s+failed/);
  expect(await page.getByLabel('Filter').inputValue()).toBe('half-typed');
  expect(await page.locator('.failures tbody tr').allInnerTexts()).toEqual([expect.stringMatching(/2: db1, web2/)]);

  await follow('Check <b>it</b> \\x1b[31m');
  expect(await text('#failure')).toContain(MARKUP);
  expect(await text('#failure')).toContain('site.yml:8');
  expect([await text('.diff .removed >> nth=-1'), await text('.diff .added >> nth=-1')]).toEqual([
    '-hello\n',
    '+goodbye\n',
  ]);
  expect(await text()).toContain('Keep the key');
  await follow('Changed and failed');
  expect(await text()).not.toContain('Keep the key');

  await follow('Runs');
  await page.getByLabel('Hosts').fill('group=web');
  await page.getByLabel('Status').selectOption('failed');
  await press('Filter');
  expect(await page.locator('tbody tr').allInnerTexts()).toEqual([expect.stringMatching(/web2\s+failed/)]);

  await follow('Revisions');
  expect(await text('.revisions > li:first-child')).toMatch(/halted.*current.*by local/s);
  await page.locator('a[href^="/plans/"]').click();
  expect(await text()).toMatch(/3 of 3 hosts.*Changes.*Greet.*\+goodbye.*Failures.*db1, web2/s);
  await page.goBack();
  await follow('Roll back to this');
  await press('Roll back');
  expect(await text('.revisions > li:first-child')).toContain('Rolled back');
  await settled('changed', 'changed', 'changed');
  expect(readFileSync(join(out, 'db1'), 'utf8')).toBe('hello\n');

  await follow('Fleet');
  const search = async (filter) => {
    await page.getByLabel('Filter').fill(filter);
    await press('Filter');
    await page.waitForURL((url) => url.searchParams.get('filter') === filter);
    return page.locator('#hosts td:first-child').allInnerTexts();
  };
  expect(await search('group=web and facts.system=Linux')).toEqual(['web1', 'web2']);
  expect(await search('B1')).toEqual(['db1', 'web1']);
  expect(await search(`status=${MARKUP}`)).toEqual(['No host matches.']);
  expect(await page.getByRole('alert').count()).toBe(1);
  expect(faults).toEqual([]);
});

test("a host's page, its buttons, and what a read-only operator may do", async () => {
  const { server, settled } = await startFleet();
  const { page, text, press, follow, signIn, faults } = await openTab(server);
  await signIn();
  await follow('web1');
  expect(await text('#variables')).toContain(`'${MARKUP}' host_vars/web1.yml:1`);
  expect(await text('#variables')).toMatch(/False host_vars\/web1.yml:2\s+hides False group_vars\/all\/main.yml:2/);
  expect(await text('#variables')).toMatch(/api\s+\(secret\)/);
  expect(await page.content()).not.toContain(SECRET);
  expect(await text('#facts')).toMatch(/system\s+Linux/);
  expect(await page.locator('main :is(img, script)').count()).toBe(0);

  await press('Converge');
  await expect.poll(() => text('#history'), LIVE).toMatch(/converged.*converge.*changed/s);
  expect(await text('#facts')).toContain('Linux');

  await press('Pause');
  await page.keyboard.type(MARKUP);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Resume' }).waitFor();
  expect(await text('.notice.paused')).toContain(MARKUP);
  await settled('changed', 'paused', 'changed');
  await press('Resume');
  await expect.poll(async () => (await server.status()).web1.pause, LIVE).toBeNull();

  const reader = await openTab(server);
  await reader.signIn((await server.run('token', '--operator', 'reader', '--read-only')).trim());
  await reader.follow('web1');
  expect(await reader.text('#variables')).toMatch(
    /False host_vars\/web1.yml:2[\s\S]*motto\s+\(secret\) host_vars\/web1.yml:1/,
  );
  expect(await reader.page.locator('main button').count()).toBe(0);
  const csrf = await reader.page.locator('[name=csrf]').inputValue();
  expect((await reader.context.request.post('/hosts/web1/revoke', { form: { csrf } })).status()).toBe(403);

  await press('Revoke');
  await press('Revoke it');
  expect(await text('h1')).toBe('web1 revoked');
  expect(faults).toEqual([]);
});

test('markup and terminal escapes in facts show as text, and a long table is paged', async () => {
  const fleet = await openFleet();
  await fleet.publish(site(1, '[web]\nweb[001:120]\n'));
  const [host] = await fleet.enrol('web001');
  await sendFacts(host, { [MARKUP]: `${MARKUP}\x1b[2J` });
  const { page, text, follow, signIn, faults } = await openTab(fleet);
  await signIn();
  await follow('Next');
  expect(await text('.pages')).toContain('51 to 100 of 120');
  await follow('Previous');
  await follow('web001');
  expect(await text('#facts tbody')).toBe(`${MARKUP}\t${MARKUP}\\x1b[2J`);
  expect([await page.title(), faults]).toEqual(['web001 · Towline', []]);
});

test("a long host's name makes no page wider than its window", async () => {
  const name = `${'a'.repeat(63)}.${'b'.repeat(63)}`;
  const fleet = await openFleet();
  await fleet.publish(site('one', `${name}\n`));
  const [host] = await fleet.enrol(name);
  await host.pull();
  await host.report(failure());
  const plan = await fleet.api.send('POST', '/plans', { snapshot: await fleet.snapshot(site('two', `${name}\n`)) });
  await host.call('POST', AGENT_ROUTES.plans, { ...failure(), plan: plan.id });
  const { page, signIn } = await openTab(fleet);
  await signIn();
  for (const path of ['/', `/hosts/${name}`, '/runs', '/runs/1', `/plans/${plan.id}`]) {
    await page.goto(path);
    for (const width of [390, 800, 1200]) {
      await page.setViewportSize({ width, height: 800 });
      expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBeLessThanOrEqual(width);
    }
  }
});
