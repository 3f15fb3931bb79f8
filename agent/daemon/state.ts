import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { replacePrivateFile } from '#shared/private-file.ts';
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

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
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
  readonly name: string;
  private readonly keeping: Keeping;
  /** A file whose value lacks one of these is damaged. */
  private readonly required: readonly (keyof NonNullable<T>)[];

  constructor(name: string, keeping: Keeping, required: readonly (keyof NonNullable<T>)[] = []) {
    this.name = name;
    this.keeping = keeping;
    this.required = required;
  }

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
      replacePrivateFile(join(agentFolder(), this.name), text, { flush: this.keeping !== 'casual', alone: true });
      rmSync(join(overflowFolder(), this.name), { force: true });
    } catch (error) {
      if (this.keeping === 'durable' || !['ENOSPC', 'EDQUOT', 'EROFS'].includes(errorCode(error))) throw error;
      replacePrivateFile(join(overflowFolder(), this.name), text, { alone: true });
    }
  }

  remove(): void {
    for (const base of [overflowFolder(), agentFolder()]) rmSync(join(base, this.name), { force: true });
  }
}
