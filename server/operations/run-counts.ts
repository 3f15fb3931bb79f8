import { sql } from 'kysely';
import type { Fleet } from '../fleet.ts';
import { readSetting, writeSetting } from '../store/settings.ts';
import type { Database, Row } from '../store/tables.ts';

export const BUCKET_MS = 300_000;
/** Runs counted in one transaction. */
const STRIDE = 5000;
const SETTING = 'run counts';

export type RunCount = Row<'run_counts'>;

interface Progress {
  /** The id of the last run that is counted. Writes are serial, so no lower id can appear later. */
  readonly counted: number;
  /** Since the database was made. */
  readonly totals: Partial<Record<RunCount['status'], number>>;
}

export async function runProgress({ seal }: Fleet, db: Database): Promise<Progress> {
  return (await readSetting<Progress>(db, seal, SETTING)) ?? { counted: 0, totals: {} };
}

async function countStride(fleet: Fleet, db: Database): Promise<void> {
  const { counted, totals } = await runProgress(fleet, db);
  const fresh = db
    .selectFrom('runs')
    .select(['id', 'status', 'started_at'])
    .where('id', '>', counted)
    .orderBy('id')
    .limit(STRIDE);
  const rows = await db
    .selectFrom(fresh.as('fresh'))
    .select(({ fn }) => [
      sql<number>`started_at - started_at % ${sql.lit(BUCKET_MS)}`.as('bucket'),
      'status',
      fn.countAll<number>().as('count'),
      fn.max('id').as('last'),
    ])
    .groupBy(['bucket', 'status'])
    .execute();
  for (const { last: _, ...row } of rows) {
    totals[row.status] = (totals[row.status] ?? 0) + row.count;
    await db
      .insertInto('run_counts')
      .values(row)
      .onConflict((on) =>
        on.columns(['bucket', 'status']).doUpdateSet({ count: sql`run_counts.count + excluded.count` }),
      )
      .execute();
  }
  await writeSetting(db, fleet.seal, SETTING, { counted: Math.max(counted, ...rows.map(({ last }) => last)), totals });
}

/** Adds new runs to the counts. Storing a report stays one insert, and the counts outlive the runs. */
export async function countRuns(fleet: Fleet): Promise<void> {
  const { store, stopping } = fleet;
  const newest = await store.db
    .selectFrom('runs')
    .select(({ fn }) => fn.max('id').as('id'))
    .executeTakeFirst();
  while (!stopping.aborted && (await runProgress(fleet, store.db)).counted < (newest?.id ?? 0)) {
    await store.write((db) => countStride(fleet, db));
  }
}

export function runCountsSince({ store }: Fleet, start: number): Promise<RunCount[]> {
  return store.db.selectFrom('run_counts').selectAll().where('bucket', '>=', start).execute();
}
