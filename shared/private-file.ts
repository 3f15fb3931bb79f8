import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

interface Manner {
  /** The new content is on the disk when the call returns. */
  readonly flush?: boolean;
  /** The folder is Towline's own and the file has one writer at a time, so a draft that a kill left is used again. */
  readonly alone?: boolean;
}

export function syncPath(path: string): void {
  const handle = openSync(path, 'r');
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}

/**
 * Replaces one of Towline's own files in one step, in a folder that is made if need be, for its owner alone to read.
 * A task's files go through the driver.
 */
export function replacePrivateFile(path: string, content: string | Buffer, { flush, alone }: Manner = {}): void {
  const folder = dirname(path);
  const draft = join(folder, `.${basename(path)}${alone ? '' : `.${process.pid}`}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    writeFileSync(draft, content, { mode: 0o600, flag: alone ? 'w' : 'wx', flush });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
  if (flush) syncPath(folder);
}
