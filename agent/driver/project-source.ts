import {
  chmodSync,
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  realpathSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { isAbsolute, join } from 'node:path';

/* A project may be readable by root alone, and a task that copies from it may run as someone else. */

const PIECE = 1 << 20;

export interface SourceEntry {
  /** From the file or folder that was found; empty for that itself. */
  readonly name: string;
  readonly folder: boolean;
  readonly mode: number;
  readonly size: number;
  readonly modified: number;
  readonly target?: string;
}

/** A file, or a folder and all below it. A link that leaves the folder is listed as what it leads to. */
export function survey(root: string): SourceEntry[] {
  const entries: SourceEntry[] = [];
  const inside = `${realpathSync(root)}/`;
  const visit = (name: string, above: readonly string[]): void => {
    const path = join(root, name);
    const own = lstatSync(path);
    const stats = statSync(path, { throwIfNoEntry: false });
    const real = stats && realpathSync(path);
    const { mode, size, mtimeMs } = stats ?? own;
    const entry = { name, folder: stats?.isDirectory() ?? false, mode: mode & 0o7777, size, modified: mtimeMs / 1000 };
    const target = name !== '' && own.isSymbolicLink() ? readlinkSync(path) : undefined;
    if (target && (!real || above.includes(real) || (!isAbsolute(target) && real.startsWith(inside)))) {
      entries.push({ ...entry, target });
      return;
    }
    entries.push(entry);
    if (real && entry.folder) for (const child of readdirSync(path)) visit(join(name, child), [...above, real]);
  };
  visit('', []);
  return entries;
}

export function readPiece(path: string, position: number): Buffer {
  const fd = openSync(path, 'r');
  try {
    const piece = Buffer.allocUnsafe(PIECE);
    return piece.subarray(0, readSync(fd, piece, 0, PIECE, position));
  } finally {
    closeSync(fd);
  }
}

/** Makes a copy at `root` of what was surveyed. */
export async function rebuild(
  root: string,
  entries: readonly SourceEntry[],
  read: (name: string, position: number) => Promise<Buffer>,
): Promise<void> {
  for (const { name, folder, mode, size, modified, target } of entries) {
    const path = join(root, name);
    if (target) symlinkSync(target, path);
    else if (folder) mkdirSync(path, { mode: mode | 0o700 });
    else {
      writeFileSync(path, '');
      for (let position = 0; position < size; position += PIECE)
        writeFileSync(path, await read(name, position), { flag: 'a' });
      chmodSync(path, mode | 0o400);
      utimesSync(path, modified, modified);
    }
  }
}
