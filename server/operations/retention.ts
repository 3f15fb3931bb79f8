import { setImmediate as turn } from 'node:timers/promises';
import type { Fleet } from '../fleet.ts';
import { inSlices } from '../pacing.ts';
import type { LastRun } from '../reports/summary.ts';
import { currentRollout, lastGoodRollout } from '../rollouts/current.ts';
import type { Database } from '../store/tables.ts';
import { runProgress } from './run-counts.ts';
import { sweepBlobs } from './sweep.ts';

const DAY_MS = 86_400_000;
/** Runs that changed nothing are nearly all of them, and tell the least. */
const UNCHANGED_MS = 2 * DAY_MS;
const PLANS_MS = 7 * DAY_MS;
const COUNTS_MS = 8 * DAY_MS;
const AUDIT_MS = 365 * DAY_MS;
/** So many of the newest roll-outs can be rolled back to, however old they are. */
const KEPT_ROLLOUTS = 20;
const STRIDE = 2000;

/** Each host's last run stays, and so does a run that the chart has not counted yet. */
async function dropRuns(fleet: Fleet, before: number, unchangedBefore: number): Promise<void> {
  const { store, stopping } = fleet;
  const { counted } = await runProgress(fleet, store.db);
  const hosts = await store.db.selectFrom('hosts').select('last_run').execute();
  const last = new Set(hosts.map(({ last_run }) => last_run && (JSON.parse(last_run) as LastRun).id));
  for (let [after, more] = [0, true]; more && !stopping.aborted;) {
    const rows = await store.db
      .selectFrom('runs')
      .select(['id', 'status', 'started_at'])
      .where('id', '>', after)
      .orderBy('id')
      .limit(STRIDE)
      .execute();
    const old = rows.filter(
      ({ id, status, started_at }) =>
        id <= counted && !last.has(id) && started_at < (status === 'converged' ? unchangedBefore : before),
    );
    await inSlices(
      old.map(({ id }) => id),
      (ids) => store.write((db) => db.deleteFrom('runs').where('id', 'in', ids).execute()),
    );
    // Ids follow time but for reports that came late, which a later pass reaches.
    more = rows.some(({ started_at }) => started_at < unchangedBefore);
    after = rows.at(-1)?.id ?? after;
    await turn();
  }
}

/** The runs that arrive during the search are looked at again in the transaction that deletes. */
async function dropOutlines({ store }: Fleet): Promise<void> {
  const unused = new Set((await store.db.selectFrom('outlines').select('id').execute()).map(({ id }) => id));
  const strike = async (db: Database, after: number): Promise<number | undefined> => {
    const rows = await db
      .selectFrom('runs')
      .select(['id', 'outline'])
      .where('id', '>', after)
      .orderBy('id')
      .limit(STRIDE)
      .execute();
    for (const { outline } of rows) unused.delete(outline);
    return rows.at(-1)?.id;
  };
  const strikeAll = async (db: Database, from: number): Promise<number> => {
    let last = from;
    for (let next = await strike(db, last); next !== undefined && unused.size > 0; next = await strike(db, last)) {
      last = next;
      await turn();
    }
    return last;
  };
  const seen = await strikeAll(store.db, 0);
  if (unused.size === 0) return;
  await store.write(async (db) => {
    await strikeAll(db, seen);
    await inSlices([...unused], (ids) => db.deleteFrom('outlines').where('id', 'in', ids).execute());
  });
}

async function revisionsInUse(db: Database): Promise<string[]> {
  const hosts = await db.selectFrom('hosts').select(['revision', 'attempted_revision']).distinct().execute();
  const named = [await currentRollout(db), await lastGoodRollout(db)].map((rollout) => rollout?.revision);
  return [...new Set([...hosts.flatMap(Object.values), ...named].map((id) => id ?? ''))];
}

/** A revision that is only kept for a rollback needs no shares, which the rollback makes anew. */
async function dropRevisions({ store }: Fleet, before: number): Promise<void> {
  const newest = await store.db
    .selectFrom('rollouts')
    .select('revision')
    .where('state', '!=', 'refused')
    .orderBy('id', 'desc')
    .limit(KEPT_ROLLOUTS)
    .execute();
  const published = await store.db
    .selectFrom('rollouts')
    .select(({ fn }) => ['revision', fn.max('created_at').as('at')])
    .groupBy('revision')
    .execute();
  // A revision with no roll-out yet is in the middle of its publish.
  for (const { revision, at } of published) {
    if (revision === null || at > Math.max(before, Date.now() - DAY_MS)) continue;
    const kept = at >= before || newest.some((row) => row.revision === revision);
    await store.write(async (db) => {
      if ((await revisionsInUse(db)).includes(revision)) return;
      await db.deleteFrom('shares').where('revision', '=', revision).execute();
      if (kept) return;
      await db.deleteFrom('revisions').where('id', '=', revision).execute();
      await db.deleteFrom('rollouts').where('revision', '=', revision).execute();
    });
  }
}

/** Drops what is older than `keep` seconds, in small steps. The database then reuses the room. */
export async function applyRetention(fleet: Fleet, keep: number): Promise<void> {
  const now = Date.now();
  const before = now - keep * 1000;
  await dropRuns(fleet, before, Math.max(before, now - UNCHANGED_MS));
  await dropOutlines(fleet);
  // Blobs go one pass after their revision, so a rollback that races with this finds its files.
  await sweepBlobs(fleet);
  await dropRevisions(fleet, before);
  await fleet.store.write(async (db) => {
    const plans = db
      .selectFrom('plans')
      .select('id')
      .where('expires_at', '<', Math.max(before, now - PLANS_MS));
    await db.deleteFrom('plan_hosts').where('plan', 'in', plans).execute();
    await db.deleteFrom('plans').where('id', 'in', plans).execute();
    await db.deleteFrom('rollouts').where('state', '=', 'refused').where('created_at', '<', before).execute();
    await db
      .deleteFrom('run_counts')
      .where('bucket', '<', now - COUNTS_MS)
      .execute();
    await db
      .deleteFrom('audit')
      .where('at', '<', Math.min(before, now - AUDIT_MS))
      .execute();
    await db.deleteFrom('sessions').where('expires_at', '<', now).execute();
  });
}
