import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chownSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Config } from '#shared/config/config.ts';
import { split } from '#shared/python/shlex.ts';
import { messageOf, TowlineError } from '#shared/source/error.ts';

const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGHUP', 'SIGTERM'] as const;

/** `-` is standard input. */
export async function readInput(file: string): Promise<Buffer> {
  if (file !== '-') return readFileSync(file);
  if (process.stdin.isTTY) process.stderr.write('Reading from the terminal; Ctrl-D ends it.\n');
  return buffer(process.stdin);
}

/** Replaces a file in one step, readable by its owner only, and writes through a link. `-` is standard output. */
export function writeOutput(file: string, content: Buffer | string): void {
  const old = file === '-' ? undefined : statSync(file, { throwIfNoEntry: false });
  if (file === '-') process.stdout.write(content);
  else if (old && !old.isFile()) writeFileSync(file, content);
  else {
    const path = old ? realpathSync(file) : file;
    const draft = join(dirname(path), `.${basename(path)}.${process.pid}`);
    try {
      writeFileSync(draft, content, { mode: 0o600, flag: 'wx', flush: true });
      if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  }
}

/** Lets the user edit plain text in a private folder, and hands the result to `save`. */
export async function edited(
  file: string,
  plain: Buffer,
  config: Config,
  save: (plain: Buffer) => void,
): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'towline-vault-'));
  const copy = join(folder, basename(file));
  // Ctrl-C reaches the editor too. Outliving it is what removes the plain text.
  const outlive = (): void => {};
  for (const signal of SIGNALS) process.on(signal, outlive);
  try {
    writeFileSync(copy, plain, { mode: 0o600 });
    const [editor = 'vi', ...args] = split(config.text('EDITOR') ?? '');
    const [status] = await once(spawn(editor, [...args, copy], { stdio: 'inherit' }), 'exit');
    if (status !== 0) throw new TowlineError(`the editor failed, so ${file} is as it was`);
  } catch (error) {
    rmSync(folder, { recursive: true });
    throw error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, outlive);
  }
  try {
    save(readFileSync(copy));
  } catch (error) {
    throw new TowlineError(messageOf(error), { hint: `Your text is kept, not encrypted, in ${copy}.` });
  }
  rmSync(folder, { recursive: true });
}
