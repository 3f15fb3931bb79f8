import { dirname, resolve } from 'node:path';
import type { Host } from '../../host/host.ts';
import { type Mounted, parseMountInfo } from '../../host/mount-table.ts';
import type { Changes } from '../../module/change.ts';
import { ensureDirectory } from '../../module/ensure.ts';
import { ended, joinLines, readLines } from '../../module/lines.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, path, str } from '../../module/params.ts';
import { program } from '../../module/run.ts';
import { type Entry, withEntry, withoutEntry } from './fstab.ts';
import { option } from './options.ts';

const params = {
  path: path('The mount point.', { required: true, aliases: ['name'] }),
  state: choice(
    '`mounted` and `absent` concern both fstab and what is mounted; `present` and `absent_from_fstab` only fstab; the others only what is mounted.',
    ['absent', 'absent_from_fstab', 'mounted', 'present', 'unmounted', 'remounted', 'ephemeral'],
    { required: true },
  ),
  src: path('The device or share.'),
  fstype: str("The file system's type."),
  opts: str('Mount options.'),
  opts_no_log: bool('Keep `opts` out of the result.', { default: false }),
  dump: str("fstab's fifth field.", { default: '0' }),
  passno: str("fstab's sixth field: the order of checks at boot.", { default: '0' }),
  boot: bool('Mount it at boot. Otherwise `noauto` is added.', { default: true }),
  fstab: str('A file to use in place of /etc/fstab.'),
  backup: bool('Keep a dated copy of the old fstab beside it.', { default: false }),
};
type Arguments = Args<typeof params>;

function mountedAt(host: Host, path: string): Mounted | undefined {
  const table = parseMountInfo(host.readText('/proc/self/mountinfo') ?? '');
  // The path itself is tried first, since looking at a share whose server has gone would block.
  const at = (wanted: string): Mounted | undefined => table.findLast(({ point }) => point === wanted);
  return at(resolve(path)) ?? at(host.realPath(path));
}

/** Gives what the tool said if it failed. */
async function* attempt(host: Host, tool: string, ...args: string[]): Changes<string | undefined> {
  const { command } = yield { kind: 'run', argv: [program(host, tool), ...args] };
  return command?.rc ? command.stdout + command.stderr : undefined;
}

async function* unmount(host: Host, path: string): Changes {
  const error = yield* attempt(host, 'umount', '--', path);
  if (error !== undefined) fail(`Error unmounting ${path}: ${error}`);
}

/** Options may hold a share's password, so they reach `mount` in a table of their own and not as arguments. */
function privateTable(host: Host, entry: Entry): string[] {
  return ['-T', host.stage(joinLines(withEntry([], entry)), 'fstab')];
}

/** Where the file system cannot take new options while it is mounted, it is unmounted first. */
async function* remount(host: Host, path: string, table: readonly string[]): Changes<string | undefined> {
  if ((yield* attempt(host, 'mount', '-o', 'remount', ...table, '--', path)) === undefined) return undefined;
  return (yield* attempt(host, 'umount', '--', path)) ?? (yield* attempt(host, 'mount', ...table, '--', path));
}

/** Adds options to those that a file system has. Secret ones cannot be added, and take the place of the others. */
function remountWith(host: Host, entry: Entry, args: Arguments): Changes<string | undefined> {
  const { source: src = 'none', type: fstype = 'none' } = mountedAt(host, entry.name) ?? {};
  const options =
    args.opts_no_log || /(^|,)(pass(word2?|wd)?|secret)=/.test(entry.opts)
      ? ['remount', ...privateTable(host, { ...entry, src, fstype })]
      : [`remount,${entry.opts}`, ...option('-T', args.fstab)];
  return attempt(host, 'mount', '-o', ...options, '--', entry.name);
}

/** Gives the folders that it made, innermost first. */
async function* makeMountPoint(host: Host, path: string): Changes<string[]> {
  const missing: string[] = [];
  for (let folder = resolve(path); !host.lstat(folder); folder = dirname(folder)) missing.push(folder);
  if (missing.length > 0) yield* ensureDirectory(host, path, { diff: false });
  return missing;
}

async function* mount(host: Host, entry: Entry, table: readonly string[], undo?: () => Changes<unknown>): Changes {
  const made = mountedAt(host, entry.name) ? undefined : yield* makeMountPoint(host, entry.name);
  const error = made
    ? yield* attempt(host, 'mount', ...table, '--', entry.name)
    : yield* remount(host, entry.name, table);
  if (error === undefined) return;
  // An entry that does not mount could stop the next boot.
  if (undo) yield* undo();
  if (made?.length) yield* attempt(host, 'rmdir', '--', ...made);
  fail(`Error mounting ${entry.name}: ${error}`);
}

function isSource(host: Host, mounted: Mounted, src: string): boolean {
  if (mounted.source === src || (src.startsWith('/dev/') && host.realPath(mounted.source) === host.realPath(src)))
    return true;
  const loop = /^\/dev\/(loop\d+)$/.exec(mounted.source)?.[1];
  if (loop) return host.readText(`/sys/block/${loop}/loop/backing_file`)?.trim() === host.realPath(src);
  const [here, there] = [host.stat(mounted.point), host.stat(src)];
  return here?.dev === there?.dev && here?.ino === there?.ino;
}

function entryOf(args: Arguments): Entry {
  const opts = args.opts || 'defaults';
  const manual = !args.boot && args.state !== 'ephemeral' && !opts.split(',').includes('noauto');
  const { src = '', fstype = '', dump, passno } = args;
  return { src, name: args.path, fstype, opts: manual ? `${opts},noauto` : opts, dump, passno };
}

export default defineModule({
  name: 'ansible.posix.mount',
  summary: 'Keep a file system in fstab, and mount or unmount it.',
  params,
  rules: {
    requiredIf: [
      ['state', 'mounted', ['src', 'fstype']],
      ['state', 'present', ['src', 'fstype']],
      ['state', 'ephemeral', ['src', 'fstype']],
    ],
  },

  async *converge(args, host) {
    const { state, path } = args;
    const entry = entryOf(args);
    const fstab = args.fstab ?? '/etc/fstab';
    const table = option('-T', args.fstab);
    const file = host.realPath(fstab);
    const stored = readLines(host, file) ?? [];
    const before = state.startsWith('absent') ? stored : stored.map(ended);
    let backupFile: string | undefined;
    async function* save(lines: readonly string[], old = before): Changes<boolean> {
      host.manages(file);
      if (lines.join('') === old.join('')) return false;
      yield* ensureDirectory(host, dirname(file), { diff: false });
      const backup = args.backup && old === before;
      backupFile ??= (yield { kind: 'write', path: file, content: joinLines(lines), backup, diff: false }).backupFile;
      return true;
    }

    if (state === 'present') yield* save(withEntry(before, entry));
    else if (state === 'mounted') {
      const lines = withEntry(before, entry);
      if ((yield* save(lines)) || !mountedAt(host, path)) yield* mount(host, entry, table, () => save(before, lines));
    } else if (state === 'absent' || state === 'absent_from_fstab') {
      const lines = withoutEntry(before, { name: path, src: args.src });
      const gone = state === 'absent' && lines.length < before.length;
      if (gone && mountedAt(host, path)) yield* unmount(host, path);
      yield* save(lines);
      const error = gone && host.exists(path) ? yield* attempt(host, 'rmdir', '--', path) : undefined;
      if (error !== undefined) fail(`Error rmdir ${path}: ${error}`);
    } else if (state === 'unmounted') {
      if (mountedAt(host, path)) yield* unmount(host, path);
    } else if (state === 'ephemeral') {
      const mounted = mountedAt(host, path);
      if (mounted && !isSource(host, mounted, entry.src)) fail(`${path} is already mounted from another source`);
      yield* mount(host, entry, privateTable(host, entry));
    } else {
      const error =
        entry.opts === 'defaults' ? yield* remount(host, path, table) : yield* remountWith(host, entry, args);
      if (error !== undefined) fail(`Error remounting ${path}: ${error}`);
    }
    return {
      ...entry,
      src: args.src,
      fstype: args.fstype,
      opts: args.opts_no_log ? 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER' : entry.opts,
      fstab,
      boot: entry.opts.split(',').includes('noauto') && !args.boot ? 'no' : 'yes',
      backup_file: backupFile ?? '',
    };
  },
});
