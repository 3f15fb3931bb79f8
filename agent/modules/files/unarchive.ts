import { basename, dirname, join, normalize, resolve } from 'node:path';
import type { Host, Stats } from '../../host/host.ts';
import { wantedMode } from '../../module/attributes.ts';
import type { Attributes, Changes } from '../../module/change.ts';
import { attributesOf, ensureAttributes, ensureFile } from '../../module/ensure.ts';
import { fileParams } from '../../module/file-params.ts';
import { defineModule, fail, type TaskContext } from '../../module/module.ts';
import { type Args, bool, int, path, strings } from '../../module/params.ts';
import { decrypt, projectFile } from '../../module/project-file.ts';
import { type Entry, walk } from '../../module/walk.ts';
import { findUnpacked, openArchive, type Unpacker } from './unpackers.ts';

const params = {
  src: path("A tar or zip file: the project's, or with `remote_src` the host's or a URL.", { required: true }),
  dest: path('The folder to unpack in. It must exist.', { required: true }),
  remote_src: bool("`src` is not the project's."),
  copy: bool('The opposite of `remote_src`.'),
  creates: path('Do nothing if this exists.'),
  include: strings('Unpack only these members.', { default: [] }),
  exclude: strings('Leave out these members.', { default: [] }),
  keep_newer: bool("Keep a file that is newer than the archive's.", { default: false }),
  list_files: bool('List the members in the result, as `files`.', { default: false }),
  extra_opts: strings('More options for tar or unzip, such as `--strip-components=1`.', { default: [] }),
  validate_certs: bool("Check the server's certificate.", { default: true }),
  io_buffer_size: int('Has no effect.'),
  decrypt,
  ...fileParams,
};

type Unpacking = Args<typeof params>;

interface Contents {
  readonly members: ReadonlySet<string>;
  /** Unlike tar, unzip leaves alone the folders that are there already. */
  readonly zip: boolean;
}

const QUIETLY = { diff: false, follow: false, watched: false } as const;

async function obtain(host: Host, task: TaskContext, args: Unpacking): Promise<string> {
  const { src } = args;
  if (!(args.remote_src ?? args.copy === false)) return projectFile(host, task, src, args.decrypt);
  if (host.exists(src)) return resolve(src);
  if (!src.includes('://')) fail(`Source '${src}' does not exist`);
  return (await import('../network/download.ts')).download(host, src, {
    validateCerts: args.validate_certs,
    decompress: false,
  });
}

/** Where a member goes. A link that is already in `dest` may lead elsewhere in it, but not out of it. */
function placeOf(host: Host, dest: string, name: string): string {
  const folder = host.realPath(dirname(join(dest, name)));
  if (name !== '' && !`${folder}/`.startsWith(dest.replace(/\/?$/, '/')))
    fail(`${name} would be written to ${folder}, outside ${dest}`);
  return name === '' ? dest : join(folder, basename(name));
}

/** What the archive says of a member, under what the task says. A symbolic mode starts from the archive's. */
function attributesFor(host: Host, stats: Stats, args: Unpacking): Attributes {
  const given =
    host.uid === 0 ? { owner: args.owner ?? String(stats.uid), group: args.group ?? String(stats.gid) } : {};
  return { ...attributesOf(args), ...given, mode: wantedMode(host, stats, args.mode) };
}

function isKept(old: Stats | undefined, { stats }: Entry, { keep_newer, extra_opts }: Unpacking): boolean {
  if (!old || old.isDirectory()) return false;
  if (extra_opts.some((option) => /^(--skip-old-files|--keep-old-files|-k|-n)$/.test(option))) return true;
  return (keep_newer || extra_opts.includes('--keep-newer-files')) && old.mtimeMs > stats.mtimeMs;
}

/** Brings `dest` in line with the unpacked copy. Every file goes through the driver, like any other that is written. */
async function* install(
  host: Host,
  unpacked: string,
  dest: string,
  { members, zip }: Contents,
  args: Unpacking,
): Changes {
  const folders: [path: string, attributes: Attributes][] = [];
  if (members.has('')) folders.push([dest, attributesFor(host, host.stat(unpacked) as Stats, args)]);
  const firstNames = new Map<number, string>();
  for (const entry of walk(host, unpacked)) {
    const { name, stats } = entry;
    const path = placeOf(host, dest, name);
    const old = host.lstat(path);
    const first = firstNames.get(stats.ino);
    const options = { ...attributesFor(host, stats, args), ...QUIETLY };
    if (isKept(old, entry, args)) continue;
    if (stats.isDirectory()) {
      const missing = !host.stat(path)?.isDirectory();
      if (old && missing) yield { kind: 'remove', path, diff: false };
      if (missing) yield { kind: 'mkdir', path, attributes: { mode: 0o700 }, diff: false };
      if (missing) folders.push([path, options]);
      else if (members.has(name) && old?.isDirectory()) folders.push([path, zip ? attributesOf(args) : options]);
    } else if (stats.isSymbolicLink()) {
      const target = host.readLink(entry.path) ?? '';
      if (host.readLink(path) !== target) yield { kind: 'link', path, target, diff: false };
      yield* ensureAttributes(host, path, options);
    } else if (!stats.isFile()) fail(`${name} is a device or a pipe, which unarchive does not make`);
    else if (first === undefined) {
      if (stats.nlink > 1) firstNames.set(stats.ino, path);
      const times = { modification: stats.mtimeMs / 1000 };
      yield* ensureFile(host, path, { file: entry.path }, { ...options, times, unsafe_writes: args.unsafe_writes });
    } else if (!old || old.ino !== host.lstat(first)?.ino)
      yield { kind: 'link', path, target: first, hard: true, diff: false };
  }
  // Last and from the inside out, since a folder's permissions may forbid writing in it.
  for (const [path, attributes] of folders.toReversed())
    yield* ensureAttributes(host, path, { ...attributes, ...QUIETLY });
}

export default defineModule({
  name: 'ansible.builtin.unarchive',
  summary: 'Unpack a tar or zip file.',
  notes: [
    'It needs GNU tar or unzip. The archive is unpacked in a private folder and then put in place, so check mode works.',
    'A member that would lie outside `dest`, by its name or through a link, is an error. So is a device or a pipe.',
  ],
  params,
  rules: {
    exclusive: [
      ['include', 'exclude'],
      ['copy', 'remote_src'],
    ],
  },

  async *converge(args, host, task) {
    const { src, creates } = args;
    if (creates && host.exists(creates)) return { skipped: true, msg: `skipped, since ${creates} exists` };
    if (!host.stat(args.dest)?.isDirectory()) fail(`dest '${args.dest}' must be an existing dir`);
    const dest = host.realPath(args.dest);
    const archive = await obtain(host, task, args);
    const found = await findUnpacked(host, archive, dest, args);
    const unpacker = found ? undefined : await openArchive(host, archive, args);
    const listing = found ?? (unpacker as Unpacker);
    const members = new Set(listing.members.map((name) => normalize(name).replace(/^\.\/?$|\/$/, '')));
    if (unpacker && !(await unpacker.isIn(dest))) {
      const unpacked = host.stageFolder();
      await unpacker.unpack(unpacked);
      yield* install(host, unpacked, dest, { members, zip: unpacker.handler === 'ZipArchive' }, args);
    } else if (Object.values(attributesOf(args)).some((value) => value !== undefined)) {
      for (const name of members)
        yield* ensureAttributes(host, placeOf(host, dest, name), { ...attributesOf(args), ...QUIETLY });
    }
    return { handler: listing.handler, dest: args.dest, src, files: args.list_files ? listing.members : undefined };
  },
});
