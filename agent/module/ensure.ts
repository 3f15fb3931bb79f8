import type { Stats } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Host } from '../host/host.ts';
import { attributesDiffer } from './attributes.ts';
import type { AnyChange, Attributes, Changes, Content, Times, Write } from './change.ts';
import { holds } from './content.ts';
import { fail } from './module.ts';

/** Arguments read with `fileParams` or `writeParams` fit as they are. */
export interface FileOptions extends Attributes {
  readonly validate?: string | undefined;
  readonly backup?: boolean | undefined;
  readonly unsafe_writes?: boolean | undefined;
  /** Whether a link at the path stands for its target, as it does unless told. Otherwise the link is replaced. */
  readonly follow?: boolean | undefined;
  readonly diff?: AnyChange['diff'];
  /** Where the content is from, for the diff's header. */
  readonly origin?: string | undefined;
  readonly times?: Times | undefined;
  /** `false` for one of the many paths of a tree, which an agent does not watch one by one. */
  readonly watched?: boolean;
}

interface Written {
  /** The content or an attribute. */
  readonly changed: boolean;
  readonly contentChanged: boolean;
  readonly backupFile?: string | undefined;
}

/** Leaves out a module's other arguments. */
export function attributesOf({
  owner,
  group,
  mode,
  attributes,
  seuser,
  serole,
  setype,
  selevel,
}: Attributes): Attributes {
  return { owner, group, mode, attributes, seuser, serole, setype, selevel };
}

function hasTimes({ atimeMs, mtimeMs }: Stats, { times }: Pick<FileOptions, 'times'>): boolean {
  if (!times) return true;
  const same = (seconds: number | undefined, actual: number): boolean =>
    seconds === undefined || Math.abs(seconds * 1000 - actual) < 0.01;
  return same(times.access, atimeMs) && same(times.modification, mtimeMs);
}

/** Tells whether anything had to change. A path that is not there, as in check mode it may not be, counts as changed. */
export async function* ensureAttributes(
  host: Host,
  path: string,
  options: Attributes & Pick<FileOptions, 'follow' | 'diff' | 'times' | 'watched'>,
  seen: Stats | undefined = host.lstat(path),
): Changes<boolean> {
  if (options.watched !== false) host.manages(path);
  let stats = seen;
  const target = stats?.isSymbolicLink() && options.follow !== false ? host.realPath(path) : path;
  if (target !== path) stats = host.lstat(target);
  if (stats && hasTimes(stats, options) && !(await attributesDiffer(host, target, stats, options))) return false;
  yield {
    kind: 'attributes',
    path: target,
    attributes: attributesOf(options),
    times: options.times,
    diff: options.diff,
  };
  return true;
}

export function writeOf(path: string, content: Content, options: FileOptions): Write {
  const { validate, backup, unsafe_writes: unsafeWrites, diff, origin: source, times } = options;
  return {
    kind: 'write',
    path,
    content,
    attributes: attributesOf(options),
    validate,
    backup,
    unsafeWrites,
    diff,
    source,
    times,
  };
}

/** Gives a file this content and these attributes. Its folder must exist. `seen` is what `lstat` has just said of it. */
export async function* ensureFile(
  host: Host,
  path: string,
  content: Content,
  options: FileOptions = {},
  seen: Stats | undefined = host.lstat(path),
): Changes<Written> {
  let stats = seen;
  const target = stats?.isSymbolicLink() && options.follow !== false ? host.realPath(path) : path;
  if (target !== path) stats = host.lstat(target);
  if (stats?.isDirectory()) fail(`${path} is a directory`);
  if (options.watched !== false) host.manages(target);
  const attributes = attributesOf(options);
  if (stats && (await holds(host, target, stats, content))) {
    const changed = !hasTimes(stats, options) || (await attributesDiffer(host, target, stats, attributes));
    if (changed) yield { kind: 'attributes', path: target, attributes, times: options.times, diff: options.diff };
    return { changed, contentChanged: false };
  }
  const { backupFile } = yield writeOf(target, content, options);
  return { changed: true, contentChanged: true, backupFile };
}

/** Makes a folder and the missing ones above it, each with the attributes. A link to a folder will do. */
export async function* ensureDirectory(
  host: Host,
  path: string,
  options: Attributes & Pick<FileOptions, 'diff' | 'watched'> = {},
): Changes<boolean> {
  const missing: string[] = [];
  let folder = resolve(path);
  for (; !host.lstat(folder); folder = dirname(folder)) missing.unshift(folder);
  if (!host.stat(folder)?.isDirectory()) fail(`${folder} already exists and is not a directory`, { path: folder });
  if (missing.length === 0)
    return yield* ensureAttributes(host, folder, {
      ...attributesOf(options),
      diff: options.diff,
      watched: options.watched,
    });
  if (options.watched !== false) host.manages(path);
  for (const made of missing) {
    const diff = made === missing.at(-1) ? options.diff : false;
    yield { kind: 'mkdir', path: made, attributes: attributesOf(options), diff };
  }
  return true;
}

/** Makes `path` a symbolic link to `target`, in place of any file or link that is there. */
export async function* ensureLink(host: Host, path: string, target: string, options: AnyChange = {}): Changes<boolean> {
  host.manages(path);
  if (host.readLink(path) === target) return false;
  yield { kind: 'link', path, target, diff: options.diff };
  return true;
}

export async function* ensureAbsent(
  host: Host,
  path: string,
  { backup, diff }: Pick<FileOptions, 'backup' | 'diff'> = {},
): Changes<Written> {
  host.manages(path);
  if (!host.lstat(path)) return { changed: false, contentChanged: false };
  const { backupFile } = yield { kind: 'remove', path, backup, diff };
  return { changed: true, contentChanged: true, backupFile };
}
