import { dirname, join, relative, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { fnmatch } from '#shared/python/fnmatch.ts';
import type { Host, Stats } from '../../host/host.ts';
import type { Changes, Content } from '../../module/change.ts';
import { ensureAbsent, ensureAttributes, ensureFile } from '../../module/ensure.ts';
import { fileParams } from '../../module/file-params.ts';
import { glob } from '../../module/glob.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, listOf, path } from '../../module/params.ts';
import { ask, program } from '../../module/run.ts';
import { walk } from '../../module/walk.ts';
import { isGzipOf, tarMembersIn } from './archived.ts';

const params = {
  path: listOf(path('The files and folders, or patterns for them.'), { required: true }),
  dest: path('The file to write. For one compressed file it is, unless told, that name with the format added.'),
  format: choice(
    'The format. `gz`, `bz2` and `xz` of more than one file are tar files.',
    ['gz', 'bz2', 'xz', 'tar', 'zip'],
    { default: 'gz' },
  ),
  exclude_path: listOf(path('What to leave out of the list that `path` comes to.'), { default: [] }),
  exclusion_patterns: listOf(path('Patterns for what to leave out below those.'), { default: [] }),
  force_archive: bool('Make an archive even of one file.', { default: false }),
  remove: bool('Remove what has been archived.', { default: false }),
  ...fileParams,
};

type Packing = Args<typeof params>;

interface Member {
  readonly path: string;
  readonly stats: Stats;
}

const COMPRESSORS = { gz: 'gzip', bz2: 'bzip2', xz: 'xz' } as const;

/** The deepest folder that holds all the paths, with a slash at its end. */
function commonRoot(paths: readonly string[]): string {
  let root = paths[0]?.replace(/[^/]*$/, '') ?? '';
  while (!paths.every((path) => path.startsWith(root))) root = root.replace(/[^/]*\/$/, '');
  return root;
}

/** As in Ansible, a folder that `path` names is no member itself. */
function membersOf(
  host: Host,
  paths: readonly string[],
  root: string,
  dest: string,
  { exclusion_patterns }: Packing,
): Member[] {
  const all = paths.flatMap((path) =>
    host.stat(path)?.isDirectory() ? [...walk(host, path)] : { path, stats: host.lstat(path) as Stats },
  );
  const excluded = (path: string): boolean =>
    exclusion_patterns.some((pattern) => fnmatch(path, pattern) || fnmatch(relative(root, path), pattern));
  return all.filter(({ path }) => resolve(path) !== resolve(dest) && !excluded(path));
}

async function zipOf(host: Host, members: readonly Member[], root: string): Promise<Content> {
  const { ZipFile } = await import('yazl');
  const open = (): AsyncIterable<Buffer> => {
    const zip = new ZipFile();
    const output = zip.outputStream as Readable;
    zip.on('error', (error: Error) => output.destroy(error));
    for (const { path, stats } of members) {
      const [name, options] = [relative(root, path), { mtime: stats.mtime, mode: stats.mode }];
      if (stats.isDirectory()) zip.addEmptyDirectory(name, options);
      else if (stats.isSymbolicLink()) zip.addBuffer(Buffer.from(host.readLink(path) ?? ''), name, options);
      else
        zip.addReadStreamLazy(name, options, (done) =>
          done(
            null,
            Readable.from(host.chunks(path)).on('error', (error) => output.destroy(error)),
          ),
        );
    }
    zip.end();
    return output;
  };
  return { open };
}

/** The same files give the same bytes, which is how a second run knows that nothing has changed. */
async function pack(
  host: Host,
  members: readonly Member[],
  root: string,
  { format }: Packing,
  whole: boolean,
): Promise<Content> {
  if (format === 'zip') return zipOf(host, members, root);
  const output = join(host.stageFolder(), 'archive');
  const compressor = format === 'tar' ? undefined : program(host, COMPRESSORS[format]);
  if (compressor && !whole)
    await ask(host, [compressor, format === 'gz' ? '-nc' : '-c'], { stdin: { file: members[0]?.path ?? '' }, output });
  else {
    const names = members.map(({ path }) => `${relative(root, path)}\0`).join('');
    const options = [...(compressor ? ['-I', compressor] : []), '--no-recursion', '--null', '--files-from=-'];
    await ask(host, [program(host, 'tar'), '-C', host.realPath(root), '-cf', output, ...options], { stdin: names });
  }
  return { file: output };
}

/** Whether reading alone shows that `dest` holds just these members. Node cannot read bzip2 or xz. */
async function isPacked(
  host: Host,
  members: readonly Member[],
  root: string,
  dest: string,
  { format }: Packing,
  whole: boolean,
): Promise<boolean> {
  if ((format !== 'gz' && format !== 'tar') || !host.stat(dest)?.isFile()) return false;
  if (format === 'gz' && !whole) return isGzipOf(host, dest, members[0]?.path ?? '');
  const compared = { owner: true, group: true, mode: true };
  const names = await tarMembersIn(host, dest, root, { gzip: format === 'gz', strip: 0, compared });
  return names?.map((name) => resolve(root, name)).join('\0') === members.map(({ path }) => resolve(path)).join('\0');
}

/** What was left out of the archive stays, and so do the folders that hold it. */
async function* removeSources(host: Host, paths: readonly string[], members: readonly Member[]): Changes {
  for (const path of [
    ...members.map((member) => member.path).toReversed(),
    ...paths.filter((named) => host.lstat(named)?.isDirectory()),
  ]) {
    if (!host.lstat(path)?.isDirectory() || host.list(path).length === 0)
      yield* ensureAbsent(host, path.replace(/\/+$/, ''), { diff: false });
  }
}

export default defineModule({
  name: 'community.general.archive',
  summary: 'Compress a file, or pack several into an archive.',
  notes: [
    'It needs tar and the compressor, except for `zip`. With `remove`, what `exclusion_patterns` left out is kept.',
  ],
  params,

  async *converge(args, host) {
    const expand = (patterns: string[]): string[] =>
      patterns.flatMap((pattern) => (/[*?]/.test(pattern) ? glob(host, pattern) : pattern));
    const [expanded, excluded] = [expand(args.path), expand(args.exclude_path)];
    const paths = [...new Set(expanded)].filter((path) => !excluded.includes(path)).sort();
    const [first] = paths;
    if (first === undefined) fail('No source paths were found');
    const whole =
      args.force_archive ||
      paths.length > 1 ||
      args.path.some((path) => /[*?]/.test(path)) ||
      host.stat(first)?.isDirectory() === true;
    const dest =
      args.dest ?? (whole ? fail("'dest' is needed for several files or a folder") : `${first}.${args.format}`);
    const root = commonRoot(paths);
    const missing = paths.filter((path) => !host.lstat(path));
    const present = paths.filter((path) => host.lstat(path));
    const kind = whole ? 'archive' : 'compress';
    const result = { dest, arcroot: root, missing, expanded_paths: expanded, expanded_exclude_paths: excluded };
    if (present.length === 0) {
      if (host.exists(dest)) yield* ensureAttributes(host, dest, { ...args, diff: false });
      return { ...result, archived: [], dest_state: host.exists(dest) ? kind : 'absent' };
    }
    if (args.remove && present.some((path) => resolve(dest).startsWith(`${resolve(path)}/`)))
      fail(`${dest} lies in what would be removed`);
    if (!host.exists(dirname(dest))) fail(`Destination directory ${dirname(dest)} does not exist`);
    // tar would follow any link on the way to what it packs.
    for (const path of present) host.realPath(host.stat(path)?.isDirectory() ? path : dirname(path));
    const members = membersOf(host, present, root || '.', dest, args);
    const options = { ...args, diff: false } as const;
    if (await isPacked(host, members, root || '.', dest, args, whole)) yield* ensureAttributes(host, dest, options);
    else yield* ensureFile(host, dest, await pack(host, members, root || '.', args, whole), options);
    if (args.remove) yield* removeSources(host, present, members);
    return {
      ...result,
      archived: members.map(({ path }) => path),
      dest_state: missing.length > 0 ? 'incomplete' : kind,
    };
  },
});
