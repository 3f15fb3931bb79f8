import { closeSync, fsyncSync, mkdirSync, openSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { TowlineError } from '#shared/source/error.ts';
import { readWhole } from '../host/whole-file.ts';
import { agentFolder, runtimeFolder } from './folder.ts';

/** Raised only when an older release would misread the files. A new optional field needs no new format. */
const FORMAT = 1;

/**
 * `durable` is on the disk when the call returns, or the call throws. `kept` is the same, but a full disk sends it to the
 * runtime folder so that the agent goes on working. `casual` is `kept` without the wait: a power cut may lose it.
 * `fetched` is `kept` for what the server can send again. Damage to these last two counts as absence.
 */
type Keeping = 'durable' | 'kept' | 'casual' | 'fetched';

function errorCode(error: unknown): string {
  return (error as NodeJS.ErrnoException | undefined)?.code ?? '';
}

export function syncPath(path: string): void {
  const handle = openSync(path, 'r');
  try {
    fsyncSync(handle);
  } finally {
    closeSync(handle);
  }
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}

/** Replaces a file in one step. Each file has one writer at a time, so a draft that a kill left is simply reused. */
export function replaceFile(path: string, content: string, flush: boolean): void {
  const draft = join(dirname(path), `.${basename(path)}`);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(draft, content, { mode: 0o600, flush });
  renameSync(draft, path);
  if (flush) syncPath(dirname(path));
}

function overflowFolder(): string {
  return join(runtimeFolder(), 'overflow');
}

/** The names of the documents in one folder of the state, sorted. */
export function documentsIn(folder: string): string[] {
  const names = [agentFolder(), overflowFolder()].flatMap((base) => namesIn(join(base, folder)));
  return [...new Set(names)].filter((name) => !name.startsWith('.')).sort();
}

/** One JSON file of the agent's state. */
export class Stored<T> {
  constructor(
    readonly name: string,
    private readonly keeping: Keeping,
    /** A file whose value lacks one of these is damaged. */
    private readonly required: readonly (keyof NonNullable<T>)[] = [],
  ) {}

  read(): T | undefined {
    for (const base of [overflowFolder(), agentFolder()]) {
      const path = join(base, this.name);
      try {
        const { format, value } = JSON.parse(readWhole(path).toString()) ?? {};
        if (typeof format !== 'number') throw new SyntaxError('no format');
        if (format > FORMAT)
          throw new TowlineError(`${path} was written by a newer Towline`, { hint: 'Upgrade the agent.' });
        if (this.required.some((key) => value?.[key] === undefined)) throw new SyntaxError('a field is missing');
        return value;
      } catch (error) {
        if (error instanceof SyntaxError && ['durable', 'kept'].includes(this.keeping)) {
          throw new TowlineError(`${path} is damaged`, { hint: 'Restore it from a backup, or delete it.' });
        }
        if (errorCode(error) === 'EACCES') {
          throw new TowlineError(`${agentFolder()} cannot be read by this user`, { hint: 'Run the command as root.' });
        }
        if (!(error instanceof SyntaxError) && errorCode(error) !== 'ENOENT') throw error;
      }
    }
    return undefined;
  }

  write(value: T): void {
    const text = JSON.stringify({ format: FORMAT, value });
    try {
      replaceFile(join(agentFolder(), this.name), text, this.keeping !== 'casual');
      rmSync(join(overflowFolder(), this.name), { force: true });
    } catch (error) {
      if (this.keeping === 'durable' || !['ENOSPC', 'EDQUOT', 'EROFS'].includes(errorCode(error))) throw error;
      replaceFile(join(overflowFolder(), this.name), text, false);
    }
  }

  remove(): void {
    for (const base of [overflowFolder(), agentFolder()]) rmSync(join(base, this.name), { force: true });
  }
}
