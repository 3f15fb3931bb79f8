import { TowlineError } from '#shared/source/error.ts';
import { explainError } from '#shared/source/explanation.ts';
import type { VaultKey } from '#shared/vault/cipher.ts';
import type { Fleet } from '../fleet.ts';
import { readTopic } from '../reports/reported.ts';
import { Apart } from './apart.ts';
import { type Job, REVISION_ROOT, type Services, type Verdict } from './job.ts';

type Stores = Pick<Fleet, 'store' | 'seal' | 'blobs'>;
type Served = {
  [Name in keyof Services]: (...args: Parameters<Services[Name]>) => Promise<ReturnType<Services[Name]>>;
};

/** After so many, the process is ended to give its memory back. For a small fleet it is kept, to spare its start. */
const MANY_SHARES = 1000;

function servicesOf(stores: Stores): Served {
  const { store, seal, blobs } = stores;
  const open = ({ path, content }: { path: string; content: Buffer }): string =>
    seal.open(content, `password ${path}`).toString();
  return {
    read: (hash, atLeast) => blobs.read(hash, atLeast),
    store: (contents) => blobs.putAll(contents),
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

/** Makes hosts' shares apart from the server, one job at a time, so that no project can stall it or exhaust its memory. */
export class Evaluator {
  private readonly vaultKeys: readonly VaultKey[];
  private last: Promise<unknown> = Promise.resolve();
  private readonly apart: Apart;
  private stopped = false;

  constructor(stores: Stores, vaultKeys: readonly VaultKey[]) {
    this.vaultKeys = vaultKeys;
    this.apart = new Apart(servicesOf(stores));
  }

  run(job: Job): Promise<Verdict> {
    const verdict = this.last.then(() => this.evaluate(job));
    this.last = verdict.catch(() => {});
    return verdict;
  }

  stop(): Promise<void> {
    this.stopped = true;
    return this.apart.stop();
  }

  private async evaluate(job: Job): Promise<Verdict> {
    if (this.stopped) throw new Error('The server is stopping');
    try {
      const verdict = (await this.apart.run('evaluate', job, this.vaultKeys)) as Verdict;
      if ('evaluation' in verdict && verdict.evaluation.shares.length > MANY_SHARES) await this.apart.stop();
      return verdict;
    } catch (error) {
      if (!(error instanceof TowlineError)) throw error;
      return { refusal: explainError(error, { root: REVISION_ROOT }) };
    }
  }
}
