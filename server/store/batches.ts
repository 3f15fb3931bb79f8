import { setTimeout as sleep, setImmediate as turn } from 'node:timers/promises';
import { SLICE } from '../pacing.ts';

/** Each batch costs a commit or a round trip, so after one of so many items the next gathers for a while. */
const CROWD = 3;
const GATHER_MS = 8;

interface Waiting<Item, Result> {
  readonly key: string;
  readonly item: Item;
  resolve(result: Result | undefined): void;
  reject(error: unknown): void;
}

/** Does one job for all the items that are waiting, one batch after another. */
export class Batches<Item, Result> {
  /** Gives its results by key. */
  private readonly job: (items: Item[]) => Promise<ReadonlyMap<string, Result>>;
  /** Whether items with one key go in separate batches, in the order of their coming. */
  private readonly inTurn: boolean;
  private queue: Waiting<Item, Result>[] = [];
  /** Settles when no item is left. */
  busy: Promise<void> | undefined;

  constructor(job: (items: Item[]) => Promise<ReadonlyMap<string, Result>>, inTurn: boolean) {
    this.job = job;
    this.inTurn = inTurn;
  }

  get waiting(): number {
    return this.queue.length;
  }

  add(key: string, item: Item): Promise<Result | undefined> {
    return new Promise((resolve, reject) => {
      this.queue.push({ key, item, resolve, reject });
      this.busy ??= this.drain();
    });
  }

  private async drain(): Promise<void> {
    await turn();
    while (this.queue.length > 0) {
      const [began, batch] = [performance.now(), this.take()];
      try {
        const results = await this.job(batch.map(({ item }) => item));
        for (const { key, resolve } of batch) resolve(results.get(key));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
      const rest = batch.length >= CROWD && this.waiting < SLICE ? began + GATHER_MS - performance.now() : 0;
      await (rest >= 1 ? sleep(rest) : turn());
    }
    this.busy = undefined;
  }

  private take(): Waiting<Item, Result>[] {
    if (!this.inTurn) return this.queue.splice(0, SLICE);
    const batch = new Map<string, Waiting<Item, Result>>();
    this.queue = this.queue.filter((each) => {
      const waits = batch.size === SLICE || batch.has(each.key);
      if (!waits) batch.set(each.key, each);
      return waits;
    });
    return [...batch.values()];
  }
}
