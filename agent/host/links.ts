import { closeSync, constants, existsSync, fstatSync, lstatSync, openSync, readlinkSync, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { Failure, fail } from '../module/module.ts';

type Purpose = 'read' | 'change' | 'show';

export class PlantedLink extends Failure {}

/** Linux's own limit. */
const MOST_LINKS = 40;
/** Opens a path without opening the file, so it needs no permission and wakes no device. Node has no name for it. */
export const O_PATH = 0o10000000;

const hasProc = existsSync('/proc/self/fd');

export function isMissing(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === 'ENOENT' || code === 'ENOTDIR';
}

export function lstat(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** What is at the path and at each folder above it, as far as they exist. */
function lineage(path: string): Stats[] {
  const own = lstat(path);
  return [...(own ? [own] : []), ...(path === '/' ? [] : lineage(dirname(path)))];
}

function isRootsAlone({ uid, mode }: Stats): boolean {
  return uid === 0 && !(mode & 0o022);
}

/** A link that a user could have planted may only lead where its owner could go. */
export function checkLink(link: string, { uid }: Stats, end: string, purpose: Purpose): void {
  const above = lineage(end);
  if (above.some((stats) => stats.uid === uid)) return;
  if (purpose === 'read' && above.every((stats) => stats.mode & (stats.isDirectory() ? 0o001 : 0o004))) return;
  const refusal = new PlantedLink(`${link} is a link that user ${uid} could have planted, and ${end} is not theirs.`);
  refusal.hint = 'Root does not follow it. Name the real path, or make root the owner of the link.';
  throw refusal;
}

/** The path with no link left in it. Its end need not exist. */
export function followLinks(path: string, purpose: Purpose): string {
  const doubtful: [link: string, stats: Stats][] = [];
  const ahead = (isAbsolute(path) ? path : `${process.cwd()}/${path}`).split('/');
  let reached = '/';
  for (let part = ahead.shift(), links = 0; part !== undefined; part = ahead.shift()) {
    const next = join(reached, part);
    const stats = next === reached ? undefined : lstat(next);
    if (!stats?.isSymbolicLink()) reached = next;
    else if (++links > MOST_LINKS)
      return purpose === 'show' ? next : fail(`${path}: too many levels of symbolic links`);
    else {
      if (stats.uid !== 0) doubtful.push([next, stats]);
      const target = readlinkSync(next);
      if (isAbsolute(target)) reached = '/';
      ahead.unshift(...target.split('/'));
    }
  }
  if (purpose !== 'show' && process.getuid?.() === 0) {
    for (const [link, stats] of doubtful)
      if (!isRootsAlone(lstatSync(dirname(link)))) checkLink(link, stats, reached, purpose);
  }
  return reached;
}

/** Opens a path, then asks the kernel what was opened, so that a link put in place meanwhile is noticed too. */
export function openChecked(path: string, flags: number, purpose: Purpose): number {
  if (!hasProc) return openSync(followLinks(path, purpose), flags);
  const fd = openSync(path, flags);
  try {
    if (process.getuid?.() !== 0) return fd;
    const opened = readlinkSync(`/proc/self/fd/${fd}`).replace(/ \(deleted\)$/, '');
    // A pipe or socket, as behind /dev/stdin, has no path.
    if (opened === path || !isAbsolute(opened) || opened === followLinks(path, purpose)) return fd;
    return fail(`${path} was moved while it was being opened`);
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}

/** Holds on to a file or folder. `path` keeps meaning it, whatever is renamed or replaced around it. */
export class Pin {
  readonly path: string;
  private readonly fd: number | undefined;

  private constructor(path: string, fd?: number) {
    this.path = path;
    this.fd = fd;
  }

  /** The folder that `path` is in. */
  static folderOf(path: string): Pin {
    if (!hasProc) return new Pin(followLinks(dirname(path), 'change'));
    const fd = openChecked(dirname(path), O_PATH | constants.O_DIRECTORY, 'change');
    return new Pin(`/proc/self/fd/${fd}`, fd);
  }

  /** What is at `entry` now. Fails if that is not what `seen` describes, as after a swap for a link. */
  static exactly(entry: string | Buffer, seen: Stats): Pin {
    if (!hasProc) return new Pin(entry.toString());
    const fd = openSync(entry, O_PATH | constants.O_NOFOLLOW);
    const { ino, mode } = fstatSync(fd);
    if (ino === seen.ino && mode >> 12 === seen.mode >> 12) return new Pin(`/proc/self/fd/${fd}`, fd);
    closeSync(fd);
    return fail(`${basename(entry.toString())} was replaced while it was being changed`);
  }

  release(): void {
    if (this.fd !== undefined) closeSync(this.fd);
  }
}

/** Works on a path through its pinned folder. Errors name the path as it was given. */
export async function inFolderOf<T>(path: string, work: (entry: string) => T | Promise<T>): Promise<T> {
  const folder = Pin.folderOf(path);
  try {
    return await work(`${folder.path}/${basename(path) || '.'}`);
  } catch (error) {
    if (error instanceof Error) {
      error.message = error.message.replace(/\/proc\/self\/fd\/\d+/g, (pin) =>
        pin === folder.path ? dirname(path) : path,
      );
    }
    throw error;
  } finally {
    folder.release();
  }
}
