import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { resolveMode } from '#agent/module/mode.ts';
import { Unsupported } from '#shared/source/error.ts';
import { fuzz } from '../support/fuzz.ts';
import { modulesIn } from '../support/modules.ts';
import { scratch } from '../support/towline.ts';

function setUp(files = {}) {
  const folder = scratch(files);
  return { folder, ...modulesIn(folder), read: (name) => readFileSync(join(folder, name), 'latin1') };
}

describe('the observer', () => {
  test('hears of a write while the old content is still there, and of no change that is not made', async () => {
    const { run, heard, read } = setUp({ f: 'old' });
    await run('copy', { dest: 'f', content: 'new' }, { check: true });
    await run('copy', { dest: 'f', content: 'new', validate: 'false %s' });
    expect(heard.splice(0)).toEqual(['manages ./f', 'manages ./f']);
    await run('copy', { dest: 'f', content: 'new' }, { observer: { before: async () => heard.push(read('f')) } });
    expect(heard).toEqual(['manages ./f', 'old', 'after write ./f']);
  });

  test('can stop a change, and its error comes out as it was', async () => {
    const { run, folder, read } = setUp({ f: 'old' });
    const error = new Error('the journal is full');
    const observer = { before: () => Promise.reject(error) };
    await expect(run('copy', { dest: 'f', content: 'new' }, { observer })).rejects.toBe(error);
    expect([readdirSync(folder), read('f')]).toEqual([['f'], 'old']);
  });
});

test('a folder that another program makes at the last moment is taken, and a file there is not', async () => {
  const { run, folder } = setUp();
  const racing = (make) => ({ observer: { before: async ({ path }) => make(path) } });
  const made = await run('file', { path: 'a/b', state: 'directory', mode: '0710' }, racing(mkdirSync));
  expect([made.failed, statSync(join(folder, 'a/b')).mode & 0o777]).toEqual([undefined, 0o710]);
  const file = racing((path) => writeFileSync(path, ''));
  expect((await run('file', { path: 'c', state: 'directory' }, file)).failed).toBe(true);
});

describe('a write', () => {
  test('is validated as a private, hidden file beside its destination', async () => {
    const { run, read } = setUp();
    await run('copy', { dest: 'a.conf', content: 'x', validate: `sh -c 'stat -c "%%a %%n" $0 > seen' %s` });
    expect(read('seen')).toMatch(/^600 \/.*\/\.[^/]+\.conf\n$/);
  });

  test('is made for a difference in the last byte of a long file, and only then', async () => {
    const { run } = setUp({ a: `${'x'.repeat(3 << 20)}1`, b: `${'x'.repeat(3 << 20)}2` });
    const copy = async () => (await run('copy', { src: 'a', dest: 'b' })).changed;
    expect([await copy(), await copy()]).toEqual([true, false]);
  });

  test('is due for a file of /proc that only starts with the content', async () => {
    const { run } = setUp();
    const dest = '/proc/sys/kernel/pid_max';
    const differs = async (content) => (await run('copy', { dest, content }, { check: true })).changed;
    const value = readFileSync(dest, 'utf8');
    expect([await differs(value), await differs(value.slice(0, 2))]).toEqual([false, true]);
  });

  test('keeps each of several backups made in one second', async () => {
    const { run, read } = setUp({ f: '0' });
    const backups = [];
    for (const content of ['1', '2', '3'])
      backups.push((await run('copy', { dest: 'f', content, backup: true })).backup_file);
    expect(backups.map(read)).toEqual(['0', '1', '2']);
  });

  test('that validation keeps refusing leaves one backup', async () => {
    const { run, folder } = setUp({ f: 'old' });
    for (const content of ['1', '2', '3'])
      await run('copy', { dest: 'f', content, backup: true, validate: 'false %s' });
    expect(readdirSync(folder)).toHaveLength(2);
  });

  test('marks the diff of a file that is private before or after', async () => {
    const { run, folder } = setUp({ f: 'a' });
    execFileSync('chmod', ['755', folder]);
    const restricted = async (content, mode) =>
      (await run('copy', { dest: 'f', content, mode }, { diff: true })).diffs[0].restricted;
    expect([await restricted('b', '644'), await restricted('c', '600'), await restricted('d', '644')]).toEqual([
      undefined,
      true,
      true,
    ]);
  });
});

describe('an edit keeps the bytes that it does not touch', () => {
  const edits = {
    lineinfile: { regexp: '^a=1$', line: 'a=2' },
    replace: { regexp: '^a=1$', replace: 'a=2' },
    ini_file: { option: 'a', value: '2', no_extra_spaces: true },
  };
  const files = {
    CRLF: 'a=1\r\nb\r\n',
    'mixed line ends': 'b\r\na=1\nc\n',
    'a BOM': '\xef\xbb\xbfa=1\n',
    'Latin-1': '# Jos\xe9\na=1\n',
  };
  for (const [module, args] of Object.entries(edits)) {
    test.each(Object.entries(files))(`${module}: %s`, async (_, bytes) => {
      const { run, read } = setUp({ f: Buffer.from(bytes, 'latin1') });
      await run(module, { path: 'f', ...args });
      expect(read('f')).toBe(bytes.replace('a=1', 'a=2'));
    });
  }

  test('blockinfile finds its markers in a CRLF file', async () => {
    const { run, read } = setUp({ f: 'BEGIN\r\nold\r\nEND\r\n' });
    await run('blockinfile', { path: 'f', marker: '{mark}', block: 'new' });
    expect(read('f')).toBe('BEGIN\r\nnew\r\nEND\r\n');
  });

  test('a line that follows an unended one is a line of its own', async () => {
    const { run, read } = setUp({ f: 'a' });
    await run('lineinfile', { path: 'f', line: 'b', insertafter: '^a' });
    expect(read('f')).toBe('a\nb\n');
  });

  test('adding a line to any bytes and removing it gives them back', async () => {
    const { run, read, folder } = setUp();
    const property = fc.property(fc.uint8Array({ maxLength: 60 }), async (bytes) => {
      const content = `${Buffer.from(bytes).toString('latin1')}\n`;
      writeFileSync(join(folder, 'f'), content, 'latin1');
      for (const state of ['present', 'absent']) await run('lineinfile', { path: 'f', line: 'the line', state });
      expect(read('f')).toBe(content);
    });
    await fuzz(property, 15);
  });
});

test('a symbolic mode comes to what chmod makes of it', async () => {
  const clause = fc.tuple(
    fc.constantFrom('u', 'g', 'o', 'a', 'ug', 'go'),
    fc.constantFrom('+', '-', '='),
    fc.constantFrom('r', 'w', 'rx', 'rwx', 's', 't', 'wX', ''),
  );
  const samples = await fc.sample(fc.tuple(fc.nat(0o777), fc.array(clause, { minLength: 1, maxLength: 3 })), {
    seed: 1,
    numRuns: 60,
  });
  const modes = samples.map(([mode, clauses]) => [mode, clauses.map((parts) => parts.join('')).join()]);
  const folder = scratch(Object.fromEntries(modes.map((_, index) => [index, ''])));
  modes.forEach(([mode, text], index) => {
    chmodSync(join(folder, `${index}`), mode);
    execFileSync('chmod', [text, join(folder, `${index}`)]);
    expect(resolveMode(text, { mode, directory: false, umask: 0 }), `${mode.toString(8)} ${text}`).toBe(
      statSync(join(folder, `${index}`)).mode & 0o7777,
    );
  });
});

describe('a command', () => {
  test("gets the base and the task's environment, and nothing of ours", async () => {
    const { stdout_lines } = await setUp().run('command', { cmd: 'env' }, { environment: { A: 'b' } });
    expect(stdout_lines.map((line) => line.split('=')[0]).sort()).toEqual(['A', 'HOME', 'PATH']);
  });

  test('is ended with its children at a timeout', async () => {
    const { run, folder } = setUp();
    const timeout = new AbortController();
    const running = run('shell', { cmd: 'sleep 30 & echo $! > p; mv p pid; wait' }, { signal: timeout.signal });
    await vi.waitUntil(() => existsSync(join(folder, 'pid')), 10_000);
    timeout.abort();
    expect((await running).failed).toBe(true);
    const stat = `/proc/${readFileSync(join(folder, 'pid'), 'utf8').trim()}/stat`;
    await vi.waitUntil(() => !existsSync(stat) || / Z /.test(readFileSync(stat, 'utf8')), 10_000);
  });

  test('gives all of a long output', async () => {
    expect((await setUp().run('command', { cmd: 'seq 200000' })).stdout_lines).toHaveLength(200_000);
  });

  test('left running is found by async_status', async () => {
    const { run } = setUp();
    const { ansible_job_id: jid } = await run('command', { cmd: 'echo late' }, { background: { limit: 20, poll: 0 } });
    await vi.waitUntil(async () => (await run('async_status', { jid })).finished, 20_000);
    expect(await run('async_status', { jid })).toMatchObject({ stdout: 'late', rc: 0n, changed: true });
    await run('async_status', { jid, mode: 'cleanup' });
    expect((await run('async_status', { jid })).msg).toBe('could not find job');
  });
});

test('stat tells the type that a file had when the task ran', async () => {
  const { run } = setUp({ f: 'plain text\n' });
  const path = `${scratch({ file: '#!/bin/sh\nfor last; do :; done; echo "$last: $(head -c5 $last)/x; charset=y"\n' })}:${process.env.PATH}`;
  const { stat } = await run('stat', { path: 'f' }, { environment: { PATH: path } });
  await run('copy', { dest: 'f', content: 'other' });
  expect(stat.get('mimetype')).toBe('plain/x');
});

test('a secret parameter is masked in the result', async () => {
  const { msg } = await setUp().run('htpasswd', { path: 'f', name: 'is-hunter2', password: 'hunter2' });
  expect(msg).toBe('Created f and added is-********');
});

test('what Towline cannot do is thrown, and is no result', async () => {
  await expect(setUp().run('synchronize', { src: '/a', dest: 'other:/b' })).rejects.toBeInstanceOf(Unsupported);
});

describe('unarchive writes nothing outside dest', () => {
  function withArchive(...options) {
    const made = setUp({ 'source/logs/x': 'x', 'outside/kept': '' });
    mkdirSync(join(made.folder, 'dest'));
    execFileSync('tar', ['-C', 'source', '-Pcf', 'a.tar', ...options, 'logs/x'], { cwd: made.folder });
    return { ...made, outside: () => readdirSync(join(made.folder, 'outside')) };
  }

  test('by a name that climbs', async () => {
    const { run, outside } = withArchive('--transform=s,logs,../outside,');
    expect((await run('unarchive', { src: 'a.tar', dest: 'dest' })).failed).toBe(true);
    expect(outside()).toEqual(['kept']);
  });

  test('through a link that is there', async () => {
    const { run, folder, outside } = withArchive();
    symlinkSync('../outside', join(folder, 'dest/logs'));
    expect((await run('unarchive', { src: 'a.tar', dest: 'dest' })).msg).toContain('outside');
    expect(outside()).toEqual(['kept']);
  });

  test('by an option', async () => {
    const { run, outside } = withArchive();
    expect((await run('unarchive', { src: 'a.tar', dest: 'dest', extra_opts: ['--directory=outside'] })).failed).toBe(
      true,
    );
    expect(outside()).toEqual(['kept']);
  });
});
