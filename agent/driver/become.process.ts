import { execFileSync } from 'node:child_process';
import { accessSync, constants, mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { PROGRAM_FOLDER } from '#shared/program.ts';
import type { Dict } from '#shared/values/value.ts';
import { Readings } from '../host/readings.ts';
import type { ChangeObserver } from '../module/invocation.ts';
import type { TaskContext } from '../module/module.ts';
import { type ExecutorCalls, type Identity, READY, type UserCalls } from './become-calls.ts';
import { Channel, portable } from './channel.ts';
import { runHere } from './here.ts';
import { rebuild } from './project-source.ts';

const site = { environment: { ...process.env } as Record<string, string>, readings: new Readings() };
let timeout: AbortController | undefined;

function isPublic(folder: string): boolean {
  return folder === '/' || ((statSync(folder).mode & 0o001) !== 0 && isPublic(dirname(folder)));
}

/** Takes on what the user's profile sets, as rbenv and nvm need. Whatever the profile prints comes before the first NUL. */
function logIn(): void {
  const { HOME: cwd, SHELL: shell = '/bin/sh' } = site.environment;
  const printed = execFileSync(shell, ['-l', '-c', "printf '\\0'; env -0"], {
    cwd,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  for (const entry of printed.split('\0').slice(1, -1))
    site.environment[entry.slice(0, entry.indexOf('='))] = entry.slice(entry.indexOf('=') + 1);
}

function assume({ name, uid, gid, login }: Identity): void {
  // Where only root can read Towline, what is otherwise loaded on demand has to be loaded now.
  if (!isPublic(PROGRAM_FOLDER)) {
    const libraries = readdirSync(PROGRAM_FOLDER).filter((file) => file.startsWith('library-'));
    for (const file of libraries) require(join(PROGRAM_FOLDER, file));
  }
  (process as unknown as { initgroups(user: string, group: number): void }).initgroups(name, gid);
  process.setgid?.(gid);
  process.setuid?.(uid);
  if (login) logIn();
}

function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** `copies` gets each project file or folder that had to be brought over, with where it came from. */
function remoteTask(copies: Map<string, string>): TaskContext {
  const original = (path: string): string => {
    const [copy = '', source = ''] = [...copies].find(([root]) => `${path}/`.startsWith(`${root}/`)) ?? [];
    return source + path.slice(copy.length);
  };
  return {
    async find(folder, name) {
      const path = await executor.call('find', folder, name);
      if (folder === 'templates' && isReadable(path)) return path;
      const entries = await executor.call('survey', path);
      if (entries.every((entry) => entry.target || isReadable(join(path, entry.name)))) return path;
      const copy = join(mkdtempSync(join(tmpdir(), 'towline-')), basename(path));
      copies.set(copy, path.replace(/\/+$/, ''));
      await rebuild(copy, entries, (entry, position) => executor.call('read', join(path, entry), position));
      return copy;
    },
    render: (path, options) => executor.call('render', original(path), options),
    decrypt: (path) => executor.call('decrypt', original(path)),
    variable: (name) => executor.call('variable', name),
    upcoming: (modules, parameter) => executor.call('upcoming', modules, parameter),
    warn: (message) => executor.notify('warn', message),
  };
}

const observer: ChangeObserver = {
  before: (change) => executor.call('before', change),
  after: (change) => executor.call('after', change),
  manages: (path) => executor.notify('manages', path),
};

const calls: UserCalls = {
  start: (identity) => identity && assume(identity),
  abort: () => timeout?.abort(),
  async gather(options) {
    const { readFacts } = await import('../facts/gather.ts');
    return readFacts({ ...options, environment: { ...site.environment, ...options.environment } });
  },
  async run(order, { stale, abortable }) {
    if (stale) site.readings.outdate();
    const { generation } = site.readings;
    const copies = new Map<string, string>();
    timeout = abortable ? new AbortController() : undefined;
    try {
      const done = await runHere({ ...order, task: remoteTask(copies), observer, signal: timeout?.signal }, site);
      return { ...done, result: portable(done.result) as Dict, outdated: generation !== site.readings.generation };
    } finally {
      for (const copy of copies.keys()) rmSync(dirname(copy), { recursive: true, force: true });
    }
  },
};

const executor: Channel<ExecutorCalls> = new Channel(process.stdin, process.stdout, calls);
process.stdin.on('end', () => process.exit());
process.stderr.write(READY);
