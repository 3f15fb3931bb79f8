import { once } from 'node:events';
import { dirname } from 'node:path';
import { MessageChannel, Worker } from 'node:worker_threads';
import { cacheFolder } from '#shared/folders.ts';
import { processCommand } from '#shared/program.ts';
import { messageOf, TowlineError } from '#shared/source/error.ts';
import type { VaultKey } from '#shared/vault/cipher.ts';
import type { Fleet } from '../fleet.ts';
import { readTopic } from '../reports/reported.ts';
import { asBuffer, type Job, type Services, type ThreadData, type Verdict } from './job.ts';

type Stores = Pick<Fleet, 'store' | 'seal' | 'blobs'>;
type Served = {
  [Name in keyof Services]: (...args: Parameters<Services[Name]>) => Promise<ReturnType<Services[Name]>>;
};

const MAX_MINUTES = 5;
const MAX_MEGABYTES = 2048;
/** After so many, the thread is ended to give its memory back. For a small fleet it is kept, to spare its start. */
const MANY_SHARES = 1000;

function servicesOf(stores: Stores): Served {
  const { store, seal, blobs } = stores;
  const open = ({ path, content }: { path: string; content: Buffer }): string =>
    seal.open(content, `password ${path}`).toString();
  return {
    // A view would take all of its underlying memory across.
    read: async (hash, atLeast) => new Uint8Array(await blobs.read(hash, atLeast)),
    store: (contents) => blobs.putAll(new Map([...contents].map(([hash, bytes]) => [hash, asBuffer(bytes)]))),
    topic: (topic) => readTopic(stores, topic),
    passwords: async () =>
      new Map((await store.db.selectFrom('passwords').selectAll().execute()).map((row) => [row.path, open(row)])),
    keepPassword: (path, before, wanted) =>
      store.write(async (db) => {
        const row = await db.selectFrom('passwords').selectAll().where('path', '=', path).executeTakeFirst();
        if (row && open(row) !== before) return open(row);
        const content = seal.close(wanted, `password ${path}`);
        await db
          .insertInto('passwords')
          .values({ path, content })
          .onConflict((on) => on.column('path').doUpdateSet({ content }))
          .execute();
        return wanted;
      }),
  };
}

/** Opens projects in a thread of its own, one at a time, so that no project can stall the server or exhaust its memory. */
export class Evaluator {
  private worker: Worker | undefined;
  private last: Promise<unknown> = Promise.resolve();
  private readonly services: Served;
  private readonly stopping = new AbortController();

  constructor(
    stores: Stores,
    private readonly vaultKeys: readonly VaultKey[],
  ) {
    this.services = servicesOf(stores);
  }

  run(job: Job): Promise<Verdict> {
    const verdict = this.last.then(() => this.evaluate(job));
    this.last = verdict.catch(() => {});
    return verdict;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.dismiss();
  }

  private async dismiss(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }

  private start(): Worker {
    const { port1, port2 } = new MessageChannel();
    const answered = new Int32Array(new SharedArrayBuffer(4));
    port1.on('message', async ([name, args]: [keyof Services, never[]]) => {
      const service: (...given: never[]) => Promise<unknown> = this.services[name];
      const fault = (error: unknown): object => ({
        fault: { message: messageOf(error), known: error instanceof TowlineError },
      });
      port1.postMessage(await service(...args).then((result) => ({ result }), fault));
      Atomics.store(answered, 0, 1);
      Atomics.notify(answered, 0);
    });
    const [, launcher, ...argv] = processCommand('evaluator');
    const workerData: ThreadData = { calls: port2, answered, vaultKeys: this.vaultKeys };
    const resourceLimits = { maxOldGenerationSizeMb: MAX_MEGABYTES, maxYoungGenerationSizeMb: 24 };
    return new Worker(launcher as string, {
      argv,
      execArgv: [],
      // Only the launcher reads this, to find its code cache. Under its unit the server's user has no home to look up.
      env: { XDG_CACHE_HOME: dirname(cacheFolder()) },
      workerData,
      transferList: [port2],
      resourceLimits,
    });
  }

  private async evaluate(job: Job): Promise<Verdict> {
    this.stopping.signal.throwIfAborted();
    this.worker ??= this.start();
    const { worker } = this;
    const timeout = AbortSignal.timeout(MAX_MINUTES * 60_000);
    try {
      worker.postMessage(job);
      const [verdict] = await once(worker, 'message', { signal: AbortSignal.any([timeout, this.stopping.signal]) });
      if (verdict.evaluation?.shares.length > MANY_SHARES) await this.dismiss();
      return verdict;
    } catch (error) {
      await this.dismiss();
      if (timeout.aborted) return { refusal: `The project takes more than ${MAX_MINUTES} minutes to load` };
      if ((error as NodeJS.ErrnoException).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
      return { refusal: `The project takes more than ${MAX_MEGABYTES} MB to load` };
    }
  }
}
