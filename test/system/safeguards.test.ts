import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join, relative } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../support/server.ts';
import { scratch, towline, writeFiles } from '../support/towline.ts';
import { playbook, soon } from './fleet.ts';

/** A real server and agent, whose plays write to the scratch folder `{{ out }}`. */
async function fleet() {
  const [server, project, out] = [await startServer(), scratch(), scratch()];
  const agent = await server.enrol('web1');
  const write = (body, settings, files = {}) =>
    writeFiles(project, { ...playbook(body, settings), 'group_vars/web.yml': `out: ${out}\n`, ...files });
  return {
    server,
    agent,
    project,
    write,
    path: (name) => join(out, name),
    read: (name) => (existsSync(join(out, name)) ? readFileSync(join(out, name), 'utf8') : undefined),
    publish(body, settings = '', files = {}) {
      write(body, settings, files);
      return server.run('publish', '--all', project);
    },
    async run(code = 0) {
      const result = await agent.once();
      expect(result).toMatchObject({ code });
      return result.stdout + result.stderr;
    },
  };
}

const note = (word) => `shell: echo ${word} >> {{ out }}/log`;

describe('the journal', () => {
  test('fires a lost handler at its own flush, and again until all have succeeded', async () => {
    const { publish, run, read, path } = await fleet();
    await publish(
      `
  pre_tasks:
    - { debug: { msg: before } }
  tasks:
    - { copy: { content: a, dest: "{{ out }}/conf" }, notify: reload }
    - meta: flush_handlers
    - ${note('after')}
      changed_when: false
  handlers:
    - ${note('first')}
      listen: reload
    - shell: test -e {{ out }}/open && echo second >> {{ out }}/log
      listen: reload
`,
      'restore: false\n',
    );
    await run(2);
    expect([read('log'), read('conf')]).toEqual(['first\n', 'a']);
    writeFileSync(path('open'), '');
    await run();
    await run();
    expect(read('log')).toBe('first\nfirst\nsecond\nafter\nafter\n');
  });

  test('keeps a topic through a revision that renames the play and drops the task', async () => {
    const { publish, run, read } = await fleet();
    const handlers = `  handlers:\n    - name: reload\n      ${note('reloaded')}\n`;
    await publish(
      `  tasks:\n    - { copy: { content: a, dest: "{{ out }}/conf" }, notify: reload }\n    - fail:\n${handlers}`,
    );
    await run(2);
    await publish(`  name: Renamed\n  tasks: [ping: {}]\n${handlers}`);
    await run();
    await run();
    expect(read('log')).toBe('reloaded\n');
  });

  test('owes nothing for a command that turns out not to have changed anything', async () => {
    const { publish, run, read } = await fleet();
    await publish(`
  tasks:
    - { command: "true", changed_when: false, notify: reload }
    - { command: "false", ignore_errors: true, changed_when: false, notify: reload }
  handlers:
    - name: reload
      ${note('reloaded')}
`);
    await run();
    await run();
    expect(read('log')).toBeUndefined();
  });
});

describe('the restore', () => {
  const site = (content, more = '') => `
  tasks:
    - { copy: { content: ${content}, dest: "{{ out }}/conf", mode: "${content === 'good' ? '0640' : '0644'}" }, notify: check }
${more}
  handlers:
    - { name: check, command: "true", notify: load }
    - name: load
      shell: cat {{ out }}/conf >> {{ out }}/log; grep -q good {{ out }}/conf
`;

  test('follows a chain of handlers, and takes back content, mode, new files and links to them', async () => {
    const { publish, run, read, path } = await fleet();
    await publish(site('good'));
    await run();
    await publish(
      site(
        'bad',
        `
    - { copy: { content: x, dest: "{{ out }}/new" }, notify: check }
    - file: { state: link, src: "{{ out }}/new", dest: "{{ out }}/link" }
    - copy: { content: x, dest: "{{ out }}/other" }`,
      ),
    );
    expect(await run(2)).toContain('Put back');
    expect(['conf', 'log', 'new', 'other'].map(read)).toEqual(['good', 'goodbadgood', undefined, 'x']);
    expect(statSync(path('conf')).mode & 0o777).toBe(0o640);
    expect(() => rmSync(path('link'))).toThrow(/ENOENT/);
  });

  test('runs what the failed handler notifies once it succeeds on the old content', async () => {
    const { server, publish, run, read } = await fleet();
    const body = (content) => `
  tasks:
    - { copy: { content: ${content}, dest: "{{ out }}/conf" }, notify: "{{ 'check' }}" }
  handlers:
    - { name: check, command: "grep -q good {{ out }}/conf", notify: "{{ 'load' }}" }
    - { name: load, shell: "cat {{ out }}/conf >> {{ out }}/log" }
`;
    await publish(body('good'));
    await run();
    await publish(body('bad'));
    await run(2);
    expect([read('log'), (await server.status()).web1.pending_handlers]).toEqual(['goodgood', []]);
    await publish(body('worse'), 'restore: false\n');
    await run(2);
    expect((await server.status()).web1.pending_handlers).toEqual(['check', 'load']);
  });

  test('works a run later, when the write and its handler were parted by a failure', async () => {
    const { publish, run, read, path } = await fleet();
    await publish(site('good'));
    await run();
    await publish(site('bad', '    - { command: "test -e {{ out }}/open", changed_when: false }'));
    await run(2);
    expect(read('conf')).toBe('bad');
    writeFileSync(path('open'), '');
    await run(2);
    expect(read('conf')).toBe('good');
  });

  test('leaves alone a file that is no longer as it was written', async () => {
    const { publish, run, read } = await fleet();
    await publish(site('good'));
    await run();
    await publish(site('bad', '    - shell: echo by hand > {{ out }}/conf'));
    await run(2);
    expect(read('conf')).toBe('by hand\n');
  });
});

describe('held tasks', () => {
  test('are those that nothing guards at run time', async () => {
    const { publish, run, read, path } = await fleet();
    await publish(
      `
  vars: { wanted: true, missing: "{{ not marker.stat.exists }}" }
  tasks:
    - { stat: { path: "{{ out }}/marker" }, register: marker }
    - set_fact: { fixed: "{{ wanted }}" }
    - ${note('registered')}
      register: result
    - ${note('bare')}
    - ${note('static')}
      when: wanted and fixed and 'marker' != inventory_hostname
    - ${note('live')}
      when: missing
    - ${note('repeated')}
      name: Every time
`,
      'repeat: [Every time]\n',
    );
    await run();
    expect(read('log')).toBe('registered\nbare\nstatic\nlive\nrepeated\n');
    rmSync(path('log'));
    expect(await run()).toContain('held=2');
    expect(read('log')).toBe('registered\nlive\nrepeated\n');
  });

  test('follow a change in their own role, once, even if a failure comes between', async () => {
    const { publish, run, read, path } = await fleet();
    const role = (name) => `
- copy: { content: x, dest: "{{ out }}/${name}" }
- { command: "test ! -e {{ out }}/shut", changed_when: false }
- ${note(name)}
`;
    await publish('  roles: [a, b]\n', '', {
      'roles/a/tasks/main.yml': role('a'),
      'roles/b/tasks/main.yml': role('b'),
    });
    await run();
    rmSync(path('a'));
    writeFileSync(path('shut'), '');
    await run(2);
    rmSync(path('shut'));
    await run();
    await run();
    expect(read('log')).toBe('a\nb\na\n');
  });
});

test('a task that changes three runs in a row is flagged', async () => {
  const { publish, run } = await fleet();
  await publish(
    '  tasks:\n    - { name: Stamp, copy: { content: "{{ 999999999 | random }}", dest: "{{ out }}/stamp" } }\n',
  );
  const logs = [await run(), await run(), await run()];
  expect(logs.map((log) => log.includes('Stamp (three runs in a row)'))).toEqual([false, false, true]);
});

test('audit mode tells what would change, and changes nothing', async () => {
  const { publish, run, read } = await fleet();
  const body = '  tasks:\n    - { name: Write, copy: { content: x, dest: "{{ out }}/conf" } }\n';
  await publish(body, 'mode: audit\n');
  expect(await run()).toContain('Would change: Write');
  expect(read('conf')).toBeUndefined();
  await publish(body);
  await run();
  expect(read('conf')).toBe('x');
});

test('a plan runs a check_mode: false task only as it is published, and changes nothing', async () => {
  const { server, agent, project, publish, write, read } = await fleet();
  const probe = (word) =>
    `    - { ${note(word).replace(/: (.*)/, ': "$1"')}, name: ${word}, check_mode: false, changed_when: false }\n`;
  await publish(`  tasks:\n${probe('old')}`);
  agent.start();
  await soon(async () => (await server.status()).web1.status).toBe('converged');
  write(`  tasks:\n${probe('old')}${probe('new')}    - copy: { content: planned, dest: "{{ out }}/conf" }\n`, '');
  const { stdout } = await server.attempt('plan', project);
  expect(stdout).toContain('copy (site.yml:6): web1');
  expect(stdout).toContain('a plan leaves it out');
  expect([read('log'), read('conf')]).toEqual(['old\nold\n', undefined]);
});

test('a plan does not let an unchanged check_mode: false task write new variables or files', async () => {
  const { server, agent, project, publish, write, read } = await fleet();
  const body = (word) => `  vars: { word: ${word} }
  tasks:
    - { template: { src: greeting.j2, dest: "{{ out }}/rendered" }, check_mode: false }
    - { copy: { src: bundle/, dest: "{{ out }}/" }, check_mode: false }
`;
  const files = (word) => ({ 'templates/greeting.j2': '{{ word }}\n', 'files/bundle/inner.txt': `${word}\n` });
  await publish(body('old'), '', files('old'));
  agent.start();
  await soon(async () => (await server.status()).web1.status).toBe('changed');
  write(body('new'), '', files('new'));
  const { stdout } = await server.attempt('plan', project);
  expect([read('rendered'), read('inner.txt')]).toEqual(['old\n', 'old\n']);
  expect(stdout).toContain('a plan leaves it out');
});

test('a plan and an audit lose no handler to a check_mode: false task, and do not blame the tasks after it', async () => {
  const { server, agent, project, publish, write, run, read, path } = await fleet();
  const body = `
  tasks:
    - { copy: { content: a, dest: "{{ out }}/conf" }, check_mode: false, notify: reload }
    - { command: "touch {{ out }}/made", args: { creates: "{{ out }}/made" }, check_mode: false, notify: reload, register: made }
    - { name: Follow, debug: { msg: "{{ made.rc }}" } }
    - { shell: "echo once >> {{ out }}/log", check_mode: false }
  handlers:
    - name: reload
      ${note('reloaded')}
`;
  const state = () => ['conf', 'made', 'log'].map(read);
  await publish(body);
  await run();
  await publish(body, 'mode: on-change\n');
  await run();
  for (const name of ['conf', 'made', 'log']) rmSync(path(name));
  write(`${body}    - { name: new, ping: {} }\n`, 'mode: on-change\n');
  const running = agent.start();
  const { code, stdout } = await server.attempt('plan', project);
  await running.stop();
  expect(stdout).toMatch(/Follow.*\n.*depends on a task that was left out/);
  expect([code, ...state()]).toEqual([0, undefined, undefined, undefined]);
  await publish(body, 'mode: audit\n');
  await run();
  expect(state()).toEqual([undefined, undefined, undefined]);
  await publish(body);
  await run();
  expect(read('log')).toMatch(/reloaded\n$/);
});

test('the timer runs for a publish and at the central schedule, and not in between', async () => {
  const { agent, publish, read, path } = await fleet();
  const fire = async () => {
    rmSync(path('conf'), { force: true });
    expect(await towline(['agent', 'once', '--timer'], { env: agent.env })).toMatchObject({ code: 0 });
    return read('conf');
  };
  const body = '  tasks:\n    - copy: { content: x, dest: "{{ out }}/conf" }\n';
  await publish(body, "schedule: '0 0 29 2 *'\n");
  expect([await fire(), await fire()]).toEqual(['x', undefined]);
  await publish(body, "schedule: '* * * * * *'\n");
  await fire();
  await sleep(1000);
  expect(await fire()).toBe('x');
});

test("a failed command's summary has its last words, without a secret that it found", async () => {
  const { server, publish, run } = await fleet();
  await publish(
    `
  tasks:
    - copy: { content: "{{ lookup('password', 'pin length=6') }}", dest: "{{ out }}/pin" }
    - shell: echo starting; echo "bad pin $(cat {{ out }}/pin)" >&2; echo giving up >&2; exit 3
`,
  );
  await run(2);
  expect((await server.status()).web1.failure.message).toMatch(/\(exit code 3\): bad pin \(secret\) \| giving up$/);
});

test('through a proxy that cuts every connection, a download still ends, by going on where it stopped', async () => {
  const { server, agent, publish, run, read } = await fleet();
  await publish('  tasks: [ping: {}]\n');
  await run();
  const large = randomBytes(1_200_000).toString('base64');
  await publish('  tasks:\n    - copy: { src: large, dest: "{{ out }}/large" }\n', '', { 'files/large': large });
  const proxy = createServer().on('connect', (_, socket) => {
    async function* firstMegabyte(chunks) {
      let size = 0;
      for await (const chunk of chunks) {
        yield chunk;
        size += chunk.length;
        if (size > 1_000_000) return;
      }
    }
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const upstream = connect(server.port, '127.0.0.1');
    socket.on('error', () => {}).pipe(upstream);
    pipeline(upstream, firstMegabyte, socket, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const env = { ...agent.env, https_proxy: `http://127.0.0.1:${proxy.address().port}`, no_proxy: '', NO_PROXY: '' };
  expect((await towline(['agent', 'once'], { env })).stderr).toContain('The last verified manifest runs');
  // What had arrived and was not yet written when the line broke is asked for again.
  for (let tries = 0; tries < 5 && !read('large'); tries++) await towline(['agent', 'once'], { env });
  expect(read('large') === large).toBe(true);
});

test('hosts of a serial play take turns, from the first change through the handlers', async () => {
  const { server, agent, publish, read } = await fleet();
  const other = await server.enrol('web2');
  await publish(`
  serial: 1
  tasks:
    - ${note('in')}; sleep 1
      notify: leave
  handlers:
    - name: leave
      ${note('out')}
`);
  expect((await Promise.all([agent.once(), other.once()])).map(({ code }) => code)).toEqual([0, 0]);
  expect(read('log')).toBe('in\nout\nin\nout\n');
});

test('a resident agent follows new keys and a new credential, and stops when it is revoked', async () => {
  const { server, agent, publish, read, path } = await fleet();
  const identity = () => JSON.parse(readFileSync(join(agent.folder, 'identity.json'), 'utf8')).value;
  const before = identity();
  const running = agent.start();
  await server.run('rotate', '--keys', 'web1');
  await soon(() => identity().credential).not.toBe(before.credential);
  await publish('  tasks:\n    - copy: { content: x, dest: "{{ out }}/conf" }\n');
  await soon(() => read('conf')).toBe('x');
  expect(identity().trust.serial).toBe(before.trust.serial + 1);

  const copy = scratch({ 'identity.json': JSON.stringify({ format: 1, value: before }) });
  expect((await towline(['agent', 'once'], { env: { TOWLINE_AGENT_DIR: copy } })).stderr).toContain('401');
  await server.run('revoke', 'web1');
  await soon(running.output).toContain('so it does not run');
  rmSync(path('conf'));
  await sleep(1000);
  expect(read('conf')).toBeUndefined();
});

test('a folder that is deleted is watched again once it is back', async () => {
  const { agent, publish, read, path } = await fleet();
  await publish('  tasks:\n    - copy: { src: conf, dest: "{{ out }}/a/b/" }\n', '', { 'files/conf': 'x' });
  const running = agent.start();
  for (const [runs, spoil] of [
    [1, () => rmSync(path('a'), { recursive: true })],
    [2, () => writeFileSync(path('a/b/conf'), 'y')],
  ]) {
    await soon(() => running.output().match(/"outcome"/g)?.length ?? 0).toBeGreaterThanOrEqual(runs);
    spoil();
    await soon(() => read('a/b/conf')).toBe('x');
  }
});

test('a damaged manifest is fetched again, and a damaged journal or history is a failure that the server hears of', async () => {
  const { server, agent, publish, run, read, path } = await fleet();
  const failure = async () => (await server.status()).web1.failure?.message;
  await publish('  tasks:\n    - copy: { content: x, dest: "{{ out }}/conf" }\n');
  await run();
  writeFiles(agent.folder, { 'manifest.json': '', 'journal.json': '\0\0' });
  await run(2);
  expect(await failure()).toMatch(/journal.json is damaged/);
  rmSync(join(agent.folder, 'journal.json'));
  writeFiles(agent.folder, { 'history.json': '{"format":1,"va' });
  rmSync(path('conf'));
  agent.start();
  await soon(failure).toMatch(/history.json is damaged/);
  rmSync(join(agent.folder, 'history.json'));
  await soon(() => read('conf')).toBe('x');
});

test('a state folder may be named by a relative path', async () => {
  const { agent, publish } = await fleet();
  await publish('  tasks: [ping: {}]\n');
  const there = {
    cwd: join(agent.folder, '../..'),
    env: { TOWLINE_AGENT_DIR: relative(join(agent.folder, '../..'), agent.folder) },
  };
  expect(await towline(['agent', 'once'], there)).toMatchObject({ code: 0 });
});
