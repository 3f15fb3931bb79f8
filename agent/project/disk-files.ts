import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import type { ProjectFiles } from '#shared/project/files.ts';

function stat(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // A search tries paths that run through a file, or that this user may not enter.
    return undefined;
  }
}

/** A project that lies in folders of this machine. */
export const diskFiles: ProjectFiles = {
  kind(path) {
    const found = stat(path);
    return found && (found.isDirectory() ? 'directory' : 'file');
  },
  list: (path) => readdirSync(path).sort(),
  read: (path) => readFileSync(path),
  info(path) {
    const { mode, size, mtimeMs, uid } = statSync(path);
    return { mode: mode & 0o7777, size, mtime: mtimeMs / 1000, uid };
  },
};
