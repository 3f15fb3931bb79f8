import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

interface Manner {
  /** The content is on the disk before it takes the old file's place. */
  readonly flush?: boolean;
}

/** Replaces one of Towline's own files in one step, for its owner alone to read. A task's files go through the driver. */
export function replacePrivateFile(path: string, content: string | Buffer, { flush }: Manner = {}): void {
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}`);
  try {
    writeFileSync(draft, content, { mode: 0o600, flag: 'wx', flush });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
