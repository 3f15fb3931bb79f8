import { Stored } from '../daemon/state.ts';

/** A topic that a change has notified, or is about to, and whose handlers have not all succeeded yet. */
export interface Intent {
  readonly topic: string;
  /** The topic as it was written, which can hold no secret. */
  readonly shown: string;
  /** The play, by a key that outlasts a revision. */
  readonly play: string;
  /** The task's id, which holds for `revision` only, and its name. */
  readonly task: string;
  readonly name: string;
  readonly revision: string;
}

interface Entries {
  intents: Intent[];
  /** The roles and plays that have had a change, each with the run-once tasks that need not follow it any more. */
  stirred: Record<string, string[]>;
}

const stored = new Stored<Entries>('journal.json', 'kept', ['intents', 'stirred']);
/** The same file. A full disk may keep a notifying task from its change, but must not stop all other repairs. */
const onDisk = new Stored<Entries>(stored.name, 'durable');

export function pendingTopics(): string[] {
  return [...new Set(stored.read()?.intents.map(({ shown }) => shown))];
}

/** What a run has begun and a later one must finish. An addition is on the disk before the change that it stands for. */
export class Journal {
  private readonly readOnly: boolean;
  private entries: Entries = stored.read() ?? { intents: [], stirred: {} };

  /** A check run reads the journal, and leaves it as it is. */
  constructor(readOnly: boolean) {
    this.readOnly = readOnly;
  }

  get intents(): readonly Intent[] {
    return this.entries.intents;
  }

  get stirred(): Readonly<Record<string, readonly string[]>> {
    return this.entries.stirred;
  }

  /** Gives those of the intents that were not there yet. */
  add(intents: readonly Intent[]): Intent[] {
    const same = (a: Intent, b: Intent): boolean =>
      a.topic === b.topic && a.play === b.play && a.task === b.task && a.revision === b.revision;
    const added = intents.filter((intent) => !this.intents.some((known) => same(known, intent)));
    if (added.length > 0) this.store({ ...this.entries, intents: [...this.intents, ...added] }, onDisk);
    return added;
  }

  remove(done: (intent: Intent) => boolean): void {
    if (this.intents.some(done)) this.store({ ...this.entries, intents: this.intents.filter((each) => !done(each)) });
  }

  setStirred(stirred: Readonly<Record<string, readonly string[]>>): void {
    if (JSON.stringify(stirred) === JSON.stringify(this.stirred)) return;
    this.store({ ...this.entries, stirred: structuredClone(stirred) as Entries['stirred'] });
  }

  private store(entries: Entries, file: Stored<Entries> = stored): void {
    if (!this.readOnly && (entries.intents.length > 0 || Object.keys(entries.stirred).length > 0)) file.write(entries);
    else if (!this.readOnly) stored.remove();
    this.entries = entries;
  }
}
