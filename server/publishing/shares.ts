import type { Fleet } from '../fleet.ts';
import { onDuty } from '../hosts/leases.ts';
import { inSlices } from '../pacing.ts';
import { Refusal } from '../refusal.ts';
import { reportedVersion } from '../reports/reported.ts';
import { currentRollout } from '../rollouts/current.ts';
import type { Evaluation, Job, MadeShare, ShareBody } from './job.ts';

/** The status of a project that does not load. */
export const UNLOADABLE = 422;

export async function evaluateOrRefuse({ evaluator }: Fleet, job: Job): Promise<Evaluation> {
  const verdict = await evaluator.run(job);
  if ('refusal' in verdict) throw new Refusal(UNLOADABLE, verdict.refusal);
  return verdict.evaluation;
}

export function revisionId(snapshot: string): string {
  return snapshot.slice(0, 12);
}

export async function snapshotOf({ store, seal }: Fleet, revision: string): Promise<string> {
  const row = await store.db.selectFrom('revisions').select('snapshot').where('id', '=', revision).executeTakeFirst();
  if (!row) throw new Refusal(404, `There is no revision ${revision}`);
  return seal.open(row.snapshot, `revision ${revision}`).toString();
}

/** Writes those that differ from what is stored, and gives their hosts. */
async function storeShares({ store, seal }: Fleet, revision: string, shares: readonly MadeShare[]): Promise<string[]> {
  const changed: string[] = [];
  await inSlices(shares, async (slice) => {
    const names = slice.map(({ host }) => host);
    const stored = await store.db
      .selectFrom('shares')
      .select(['host', 'digest'])
      .where('revision', '=', revision)
      .where('host', 'in', names)
      .execute();
    const digests = new Map(stored.map(({ host, digest }) => [host, digest]));
    const rows = slice.flatMap(({ body, essence, ...share }) => {
      const digest = seal.name(body);
      if (digest === digests.get(share.host)) return [];
      return {
        ...share,
        revision,
        digest,
        fingerprint: seal.name(essence),
        body: seal.close(body, `share ${revision} ${share.host}`),
      };
    });
    if (rows.length === 0) return;
    const hosts = rows.map(({ host }) => host);
    await store.write(async (db) => {
      await db.deleteFrom('shares').where('revision', '=', revision).where('host', 'in', hosts).execute();
      await db.insertInto('shares').values(rows).execute();
    });
    changed.push(...hosts);
  });
  return changed;
}

/** Makes and stores a snapshot's revision, with every host's share of it. Doing so again brings the shares up to date. */
export async function prepareRevision(
  fleet: Fleet,
  snapshot: string,
): Promise<{ revision: string; warnings: readonly string[] }> {
  const { store, seal } = fleet;
  const id = revisionId(snapshot);
  const fresh = await reportedVersion(store.db);
  const enrolled = await store.db.selectFrom('hosts').select('name').where('credential', 'is not', null).execute();
  const made = await evaluateOrRefuse(fleet, { snapshot, hosts: enrolled.map(({ name }) => name), whole: true });
  const changed = await storeShares(fleet, id, made.shares);
  const standing = { fresh, watched: JSON.stringify(made.watched) };
  const row = {
    id,
    snapshot: seal.close(snapshot, `revision ${id}`),
    layout: made.layout,
    overrides: JSON.stringify(made.overrides),
  };
  const known = await store.write(async (db) => {
    const { numUpdatedRows } = await db
      .updateTable('revisions')
      .set(standing)
      .where('id', '=', id)
      .executeTakeFirstOrThrow();
    if (!numUpdatedRows)
      await db
        .insertInto('revisions')
        .values({ ...row, ...standing })
        .execute();
    return numUpdatedRows > 0;
  });
  if (known) store.signal({ kind: 'wake', hosts: changed });
  return { revision: id, warnings: made.warnings };
}

export async function storedShare(
  { store, seal }: Fleet,
  revision: string,
  host: string,
): Promise<ShareBody | undefined> {
  const row = await store.db
    .selectFrom('shares')
    .select('body')
    .where('revision', '=', revision)
    .where('host', '=', host)
    .executeTakeFirst();
  return row && seal.openJson(row.body, `share ${revision} ${host}`);
}

/** A host that is not in the inventory, and joined after the publish, has its share made now. */
export async function shareOf(fleet: Fleet, revision: string, host: string): Promise<ShareBody> {
  const stored = await storedShare(fleet, revision, host);
  if (stored) return stored;
  const { shares, watched } = await evaluateOrRefuse(fleet, {
    snapshot: await snapshotOf(fleet, revision),
    hosts: [host],
    whole: false,
  });
  await storeShares(fleet, revision, shares);
  if (watched.length > 0) {
    await fleet.store.write(async (db) => {
      const row = await db
        .selectFrom('revisions')
        .select('watched')
        .where('id', '=', revision)
        .executeTakeFirstOrThrow();
      const all = JSON.stringify([...new Set([...JSON.parse(row.watched), ...watched])]);
      await db.updateTable('revisions').set({ watched: all }).where('id', '=', revision).execute();
    });
  }
  return JSON.parse((shares[0] as MadeShare).body);
}

async function staleRevisions({ store: { db } }: Fleet): Promise<string[]> {
  const current = (await currentRollout(db))?.revision ?? '';
  const inUse = await db
    .selectFrom('revisions')
    .select(['id', 'watched', 'fresh'])
    .where('watched', '!=', '[]')
    .where((row) =>
      row.or([
        row('id', '=', current),
        row.exists(row.selectFrom('hosts').select('name').whereRef('revision', '=', 'revisions.id')),
      ]),
    )
    .execute();
  const stale: string[] = [];
  for (const { id, watched, fresh } of inUse)
    if ((await reportedVersion(db, JSON.parse(watched))) > fresh) stale.push(id);
  return stale;
}

async function refresh(fleet: Fleet, revision: string): Promise<void> {
  const fresh = await reportedVersion(fleet.store.db);
  try {
    await prepareRevision(fleet, await snapshotOf(fleet, revision));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    // Hosts keep the shares that they have, and it is tried again at the next change.
    fleet.log.error({ revision, reason: error.message }, "other hosts' values could not be brought up to date");
    await fleet.store.write((db) => db.updateTable('revisions').set({ fresh }).where('id', '=', revision).execute());
  }
}

export async function refreshShares(fleet: Fleet): Promise<void> {
  if ((await staleRevisions(fleet)).length === 0) return;
  await onDuty(fleet, 'refresh shares', async () => {
    for (const revision of await staleRevisions(fleet)) await refresh(fleet, revision);
  });
}
