import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  chownSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isatty } from 'node:tty';
import type { Config } from '#shared/config/config.ts';
import { split } from '#shared/python/shlex.ts';
import { messageOf, TowlineError } from '#shared/source/error.ts';
import { printable } from '#shared/text/printable.ts';
import { writeOutput } from './output/streams.ts';

const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGHUP', 'SIGTERM'] as const;

/** Gives the function that ends it. */
function outliveSignals(): () => void {
  const outlive = (): void => {};
  for (const signal of SIGNALS) process.on(signal, outlive);
  return () => {
    for (const signal of SIGNALS) process.off(signal, outlive);
  };
}

function signatureOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

function draft(path: string, content: Buffer | string, old: Stats | undefined, drafts: Map<string, string>): void {
  const drafted = join(dirname(path), `.towline-${randomUUID()}`);
  try {
    rmSync(drafts.get(path) ?? drafted, { force: true });
    drafts.set(path, drafted);
    writeFileSync(drafted, content, { mode: 0o600, flag: 'wx', flush: true });
    if (old && process.getuid?.() === 0) chownSync(drafted, old.uid, old.gid);
  } catch (error) {
    throw new TowlineError(`${path} cannot be written, so no file was changed: ${messageOf(error)}`);
  }
}

type Replacement = readonly [file: string, content: Buffer | string];

/**
 * Replaces files, each readable by its owner only, and writes through links. `-` is standard output. All are drafted
 * before the first takes its place, so a full disk does not leave them under two passwords.
 */
export function writeAll(replacements: readonly Replacement[]): void {
  const drafts = new Map<string, string>();
  // A signal now waits for the end, and so leaves neither a draft of plain text nor half of the work.
  const release = outliveSignals();
  try {
    for (const [file, content] of replacements) {
      const old = file === '-' ? undefined : statSync(file, { throwIfNoEntry: false });
      if (file === '-') writeOutput(isatty(1) ? printable(content.toString()) : content);
      else if (old && !old.isFile()) writeFileSync(file, content);
      else draft(old ? realpathSync(file) : file, content, old, drafts);
    }
    for (const [path, drafted] of drafts) renameSync(drafted, path);
  } finally {
    for (const drafted of drafts.values()) rmSync(drafted, { force: true });
    release();
  }
}

/** Where the user's work is, now that it cannot go to its file. It stays in plain text only if it cannot be sealed there. */
function setAside(copy: string, seal: (plain: Buffer) => string): string {
  try {
    writeAll([[copy, seal(readFileSync(copy))]]);
    // An editor's backup and swap files hold plain text.
    for (const name of readdirSync(dirname(copy)))
      if (name !== basename(copy)) rmSync(join(dirname(copy), name), { recursive: true });
    return `Your text is kept, encrypted, in ${copy}.`;
  } catch {
    return `Your text is kept, not encrypted, in ${copy}.`;
  }
}

/** Lets the user edit plain text in a private folder, and seals it into `file`: always, or only if it has changed. */
export async function editInto(
  file: string,
  plain: Buffer,
  config: Config,
  { seal, always }: { seal: (plain: Buffer) => string; always: boolean },
): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'towline-vault-'));
  const copy = join(folder, basename(file));
  const before = signatureOf(file);
  // Ctrl-C reaches the editor too. Outliving it is what removes the plain text.
  const release = outliveSignals();
  let changed = false;
  try {
    writeFileSync(copy, plain, { mode: 0o600 });
    const [editor = 'vi', ...args] = split(config.text('EDITOR') ?? '');
    const [status] = await once(spawn(editor, [...args, copy], { stdio: 'inherit' }), 'exit').catch((error) => {
      throw new TowlineError(`the editor could not be started: ${messageOf(error)}`, { hint: 'EDITOR names it.' });
    });
    const text = readFileSync(copy);
    changed = !text.equals(plain);
    if (status !== 0) throw new TowlineError(`the editor failed, so ${file} is as it was`);
    if (changed && signatureOf(file) !== before) throw new TowlineError(`something else has changed ${file} meanwhile`);
    if (changed || always) writeAll([[file, seal(text)]]);
    changed = false;
  } catch (error) {
    throw changed ? new TowlineError(messageOf(error), { hint: setAside(copy, seal) }) : error;
  } finally {
    if (!changed) rmSync(folder, { recursive: true, force: true });
    release();
  }
}
