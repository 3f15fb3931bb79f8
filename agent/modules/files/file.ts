import { basename, dirname, join, resolve } from 'node:path';
import { isInside } from '#shared/scope/paths.ts';
import type { Host, Stats } from '../../host/host.ts';
import { checkLink, PlantedLink } from '../../host/links.ts';
import type { Changes, Times } from '../../module/change.ts';
import { attributesOf, ensureAbsent, ensureAttributes, ensureDirectory } from '../../module/ensure.ts';
import { fileParams } from '../../module/file-params.ts';
import { defineModule, fail, type TaskContext } from '../../module/module.ts';
import { type Args, bool, choice, path, str } from '../../module/params.ts';
import { stateOf } from '../../module/path-info.ts';
import { type Entry, walk } from '../../module/walk.ts';

const TIME_FORMAT = { default: '%Y%m%d%H%M.%S' };

const params = {
  path: path('What to manage.', { required: true, aliases: ['dest', 'name'] }),
  state: choice('What it should be. Unless told, what it is.', [
    'absent',
    'directory',
    'file',
    'hard',
    'link',
    'touch',
  ]),
  src: path('What a link leads to.'),
  force: bool('Make a link whose target is missing, or in place of a file or an empty folder.', { default: false }),
  follow: bool("Set the attributes of a link's target, and not of the link.", { default: true }),
  recurse: bool('Set the attributes of all that a folder holds.', { default: false }),
  modification_time: str('`now`, `preserve` or a time.'),
  modification_time_format: str('How `modification_time` is written.', TIME_FORMAT),
  access_time: str('`now`, `preserve` or a time.'),
  access_time_format: str('How `access_time` is written.', TIME_FORMAT),
  ...fileParams,
};

type FileArgs = Args<typeof params> & { readonly times?: Times | undefined };

async function readTime(text: string, format: string): Promise<number | undefined> {
  if (text === 'preserve') return undefined;
  if (text === 'now') return Date.now() / 1000;
  const { epochOf, strptime } = await import('#shared/python/time.ts');
  return epochOf(strptime(text, format));
}

async function readTimes(args: Args<typeof params>): Promise<Times | undefined> {
  const usual = args.state === 'touch' ? 'now' : 'preserve';
  const access = await readTime(args.access_time ?? usual, args.access_time_format);
  const modification = await readTime(args.modification_time ?? usual, args.modification_time_format);
  return access === undefined && modification === undefined ? undefined : { access, modification };
}

/** The task may just have given the link's folder to root, so a root-owned folder does not vouch for a way out of the tree. */
function targetOf(host: Host, { path, stats }: Entry, tree: string): string {
  const target = host.realPath(path);
  const inside = isInside(host.realPath(tree), target);
  if (host.uid === 0 && stats.uid !== 0 && !inside) checkLink(path, stats, target, 'change');
  return target;
}

async function* recurse(host: Host, task: TaskContext, folder: string, args: FileArgs, seen: Set<string>): Changes {
  seen.add(folder);
  const quietly = { ...attributesOf(args), times: args.times, follow: false, diff: false, watched: false } as const;
  for (const entry of walk(host, folder)) {
    const { path, stats } = entry;
    let target: string | undefined;
    try {
      if (args.follow && stats.isSymbolicLink() && host.exists(path)) target = targetOf(host, entry, folder);
    } catch (error) {
      if (!(error instanceof PlantedLink)) throw error;
      task.warn(`${error.message} It was not followed.`);
      // With a new owner the link would pass for that owner's in the next run.
      continue;
    }
    yield* ensureAttributes(host, path, quietly);
    if (target === undefined || seen.has(target)) continue;
    yield* ensureAttributes(host, target, quietly);
    if (host.stat(target)?.isDirectory()) yield* recurse(host, task, target, args, seen);
  }
}

async function* directory(
  host: Host,
  task: TaskContext,
  path: string,
  own: Stats | undefined,
  args: FileArgs,
): Changes<string> {
  const folder = args.follow && own?.isSymbolicLink() ? host.realPath(path) : path;
  const stats = folder === path ? own : host.lstat(folder);
  const state = stateOf(stats);
  if (state !== 'absent' && state !== 'directory') fail(`${folder} already exists as a ${state}`, { path: folder });
  if (state === 'absent') yield* ensureDirectory(host, folder, args);
  if (state === 'directory' || args.times) yield* ensureAttributes(host, folder, args, stats);
  if (args.recurse) yield* recurse(host, task, folder, args, new Set());
  return folder;
}

async function* symbolicLink(host: Host, task: TaskContext, path: string, args: FileArgs): Changes {
  const { force, follow } = args;
  const current = host.readLink(path);
  const src = args.src ?? current;
  if (src === undefined) fail('src is required for creating new symlinks', { path });
  const dangling = !host.exists(src.startsWith('/') ? src : `${dirname(path)}/${src}`);
  const state = stateOf(host.lstat(path));
  if (dangling && !force && args.src !== undefined) {
    fail(
      `src file does not exist, use 'force=yes' if you really want to create the link: ${resolve(dirname(path), src)}`,
      { path, src },
    );
  }
  if (state !== 'absent' && state !== 'link' && !force)
    fail(`refusing to convert from ${state} to symlink for ${path}`, { path });
  if (state === 'directory' && host.list(path).length > 0)
    fail(`the directory ${path} is not empty, refusing to convert it`, { path });
  host.manages(path);
  if (current !== src) yield { kind: 'link', path, target: src };
  const managed = Object.values(attributesOf(args)).some((value) => value !== undefined) || args.times;
  // In check mode a new link is not there to be looked at.
  if (!managed || host.readLink(path) !== src) return;
  if (follow && dangling)
    task.warn(`${path} leads nowhere, so no attributes were set. 'follow: false' sets the link's own.`);
  else yield* ensureAttributes(host, path, args);
}

async function* hardLink(host: Host, path: string, args: FileArgs): Changes {
  const { src } = args;
  const old = host.lstat(path);
  if (src === undefined && stateOf(old) !== 'hard') fail('src is required for creating new hardlinks', { path });
  if (src !== undefined) {
    const source = host.stat(src) ?? fail(`src does not exist: ${src}`, { dest: path, src });
    if (old?.ino !== source.ino || old.dev !== source.dev) {
      if (old && (!args.force || old.isDirectory()))
        fail(`Cannot link, ${stateOf(old)} exists at destination`, { dest: path, src });
      yield { kind: 'link', path, target: args.follow ? host.realPath(src) : src, hard: true };
    }
  }
  yield* ensureAttributes(host, path, args);
}

export default defineModule({
  name: 'ansible.builtin.file',
  summary: 'Manage a folder or a link, or the attributes of a file.',
  notes: ['With `recurse`, root passes over a link that a user could have planted, with a warning.'],
  params,

  async *converge(given, host, task) {
    const timed = given.state === 'touch' || given.access_time || given.modification_time;
    const args: FileArgs = timed ? { ...given, times: await readTimes(given) } : given;
    const { src } = args;
    // With a slash at its end the path of a link would name the link's target.
    let path = args.path.replace(/(?<=.)\/+$/, '');
    if (args.path === '') return args.state === 'absent' ? { path, state: 'absent' } : fail('path is empty');
    const linking = args.state === 'link' || args.state === 'hard';
    if (src && args.state === 'hard' && host.stat(path)?.isDirectory()) path = join(path, basename(src));
    const own = host.lstat(path);
    const present = stateOf(own);
    const state = args.state ?? (present !== 'absent' ? present : args.recurse ? 'directory' : 'file');
    if (args.recurse && state !== 'directory') fail("recurse option requires state to be 'directory'", { path });
    if (src && !linking && state !== 'link' && state !== 'hard')
      fail("src option requires state to be 'link' or 'hard'", { path });

    if (state === 'absent') {
      yield* ensureAbsent(host, path);
      return { path: args.path, state };
    }
    if (state === 'directory') {
      const folder = yield* directory(host, task, path, own, args);
      return { path: folder === path ? args.path : folder };
    }
    if (state === 'link') {
      yield* symbolicLink(host, task, path, args);
      return { dest: path, src: src ?? (args.follow ? host.readLink(path) : null) };
    }
    if (state === 'hard') {
      yield* hardLink(host, path, args);
      return { dest: path, src };
    }
    if (state === 'touch' && present === 'absent') {
      host.manages(path);
      yield { kind: 'write', path, content: '', attributes: attributesOf(args), times: args.times, diff: 'state' };
      return { dest: path };
    }
    if (state === 'file') {
      if (args.follow && present === 'link') path = host.realPath(path);
      const found = stateOf(host.lstat(path));
      if (found !== 'file' && found !== 'hard')
        fail(`file (${path}) is ${found}, cannot continue`, { path, state: found });
    }
    yield* ensureAttributes(host, path, args);
    return state === 'touch' ? { dest: path } : { path };
  },
});
