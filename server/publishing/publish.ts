import { dirname } from 'node:path';
import { TowlineError } from '#shared/source/error.ts';
import { printable } from '#shared/text/printable.ts';
import type { Snapshot } from '#shared/wire/snapshot.ts';
import { audit } from '../access/audit.ts';
import type { Fleet } from '../fleet.ts';
import { Refusal } from '../refusal.ts';
import { currentRollout, isUnderWay, lastGoodRollout } from '../rollouts/current.ts';
import { startRollout } from '../rollouts/start.ts';
import { prepareRevision, snapshotOf, UNLOADABLE } from './shares.ts';

export interface Origin {
  readonly actor: string;
  /** A folder, or a git URL and commit. */
  readonly source: string;
}

export interface Published {
  readonly rollout: number;
  /** It was the fleet's revision already. */
  readonly unchanged: boolean;
  readonly warnings: readonly string[];
}

/** No host could lay such a tree out. */
function checkTree({ files, folders }: Snapshot): void {
  const paths = new Set<string>();
  const clash = (path: string): never => {
    throw new Refusal(400, `${path} is in the snapshot twice`);
  };
  for (const { path } of files) paths.has(path) ? clash(path) : paths.add(path);
  const above = new Set([...folders, ...files.map(({ path }) => dirname(path))]);
  for (const folder of above) paths.has(folder) ? clash(folder) : above.add(dirname(folder));
}

/** Gives the snapshot's hash. All its files must have been sent. */
export async function storeSnapshot({ blobs }: Fleet, snapshot: Snapshot): Promise<string> {
  checkTree(snapshot);
  const sizes = await blobs.sizes(snapshot.files.map(({ hash }) => hash));
  for (const { path, hash, size } of snapshot.files) {
    if (!sizes.has(hash)) throw new Refusal(409, `${path} has not been sent`);
    // Hosts take the size as a bound on their download.
    if (sizes.get(hash) !== size) throw new Refusal(400, `${path} has ${sizes.get(hash)} bytes, not ${size}`);
  }
  return blobs.put(Buffer.from(JSON.stringify(snapshot)));
}

export async function recordRefusal({ store }: Fleet, origin: Origin, reason: string): Promise<void> {
  const nothing = { revision: null, waves: '[]', wave: 0, soak: 0, tally: '{}', warnings: '[]' };
  await store.write(async (db) => {
    await db
      .insertInto('rollouts')
      .values({
        ...origin,
        ...nothing,
        kind: 'publish',
        state: 'refused',
        reason: printable(reason),
        created_at: Date.now(),
      })
      .execute();
    await audit(db, origin.actor, 'publish refused', origin.source);
  });
}

/** A project that does not load is recorded as refused, and no host sees it. With `all`, there are no waves. */
export async function publish(fleet: Fleet, snapshot: Snapshot, origin: Origin, all: boolean): Promise<Published> {
  const { revision, warnings } = await prepareRevision(fleet, await storeSnapshot(fleet, snapshot)).catch(
    async (error) => {
      if (error instanceof Refusal && error.status === UNLOADABLE) await recordRefusal(fleet, origin, error.message);
      throw error;
    },
  );
  const current = await currentRollout(fleet.store.db);
  const ahead = await fleet.store.db
    .selectFrom('hosts')
    .select('name')
    .where('ahead', '=', 1)
    .limit(1)
    .executeTakeFirst();
  if (current?.revision === revision && !(all && isUnderWay(current)) && !ahead)
    return { rollout: current.id, unchanged: true, warnings };
  // A share that only lags behind its peers' reports must not count as changed.
  await fleet.refreshShares();
  return {
    rollout: await startRollout(fleet, { ...origin, kind: 'publish', revision, warnings, all }),
    unchanged: false,
    warnings,
  };
}

async function earlierRevision({ store: { db } }: Fleet, wanted: string | undefined): Promise<string> {
  if (wanted !== undefined) {
    const found = await db.selectFrom('revisions').select('id').where('id', 'like', `${wanted}%`).limit(2).execute();
    if (found.length > 1) throw new TowlineError(`More than one revision starts with ${wanted}`);
    return found[0]?.id ?? wanted;
  }
  const good = await lastGoodRollout(db, (await currentRollout(db))?.revision);
  if (good) return good.revision;
  throw new Refusal(
    409,
    'No earlier revision has reached the whole fleet',
    "Name one of those that 'towline rollback --list' shows.",
  );
}

/** To the named revision, or to the last other one that reached the whole fleet. Every host goes at once. */
export async function rollBack(fleet: Fleet, actor: string, wanted?: string): Promise<number> {
  const source = `from ${(await currentRollout(fleet.store.db))?.revision}`;
  const prepared = await prepareRevision(fleet, await snapshotOf(fleet, await earlierRevision(fleet, wanted)));
  return startRollout(fleet, { ...prepared, actor, source, kind: 'rollback', all: true });
}
