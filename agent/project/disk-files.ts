import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync, type Stats, statSync } from 'node:fs';
import type { ProjectFiles } from '#shared/project/files.ts';
import { nameOf } from '../host/passwd.ts';
import { readWhole } from '../host/whole-file.ts';

function stat(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // A search tries paths that run through a file, or that this user may not enter.
    return undefined;
  }
}

function readStart(path: string, length: number): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const start = Buffer.alloc(length);
    return start.subarray(0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

/** A project that lies in folders of this machine. */
export const diskFiles: ProjectFiles = {
  kind(path) {
    const found = stat(path);
    return found && (found.isDirectory() ? 'directory' : 'file');
  },
  list: (path) => readdirSync(path).sort(),
  read: (path, atLeast) => (atLeast === undefined ? readWhole(path) : readStart(path, atLeast)),
  info(path) {
    const { mode, size, mtimeMs, uid } = statSync(path);
    return { mode: mode & 0o7777, size, mtime: mtimeMs / 1000, uid };
  },
  describe(path) {
    const own = lstatSync(path);
    const { uid, gid } = own;
    const link = own.isSymbolicLink() && { link: readlinkSync(path) };
    return { uid, gid, owner: nameOf('passwd', uid), group: nameOf('group', gid), ctime: own.ctimeMs / 1000, ...link };
  },
};
