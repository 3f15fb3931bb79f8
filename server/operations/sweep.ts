import { type ContentIndex, partHashes, type Tree } from '#shared/wire/content.ts';
import type { Snapshot } from '#shared/wire/snapshot.ts';
import type { Fleet } from '../fleet.ts';
import { inSlices } from '../pacing.ts';
import type { PlanBody } from '../plans/jobs.ts';
import type { ShareBody } from '../publishing/job.ts';
import { snapshotOf } from '../publishing/shares.ts';
import { BLOB_GRACE_MS } from '../store/blobs.ts';

/** The hash of every blob that a revision, a share or a plan names. */
async function hashesInUse(fleet: Fleet): Promise<Set<string>> {
  const { seal, blobs } = fleet;
  const { db } = fleet.store;
  const used = new Set<string>();
  const listings = new Set<string>();
  const note = (content: ContentIndex | null): void => {
    for (const hash of content ? partHashes(content) : []) used.add(hash);
    if (content) listings.add(content.tree);
  };
  for (const { id } of await db.selectFrom('revisions').select('id').execute())
    listings.add(await snapshotOf(fleet, id));
  for (const { revision } of await db.selectFrom('shares').select('revision').distinct().execute()) {
    const rows = await db.selectFrom('shares').select(['host', 'body']).where('revision', '=', revision).execute();
    await inSlices(rows, (slice) => {
      for (const { host, body } of slice) note(seal.openJson<ShareBody>(body, `share ${revision} ${host}`).content);
    });
  }
  const open = db.selectFrom('plans').select('id').where('expires_at', '>', Date.now());
  await inSlices(
    await db.selectFrom('plan_hosts').select(['plan', 'host', 'body']).where('plan', 'in', open).execute(),
    (slice) => {
      for (const { plan, host, body } of slice) note(seal.openJson<PlanBody>(body, `plan ${plan} ${host}`).content);
    },
  );
  await inSlices([...listings], async (slice) => {
    for (const listing of slice) {
      used.add(listing);
      for (const { hash } of (await blobs.readJson<Tree | Snapshot>(listing)).files) used.add(hash);
    }
  });
  return used;
}

/** Deletes the blobs that nothing names, and what is left of uploads that were cut off. */
export async function sweepBlobs(fleet: Fleet): Promise<void> {
  const { store, seal } = fleet;
  const before = Date.now() - BLOB_GRACE_MS;
  const old = new Set(
    (await store.db.selectFrom('blobs').select('id').where('stored_at', '<', before).execute()).map(({ id }) => id),
  );
  await inSlices(old.size > 0 ? [...(await hashesInUse(fleet))] : [], (hashes) => {
    for (const hash of hashes) old.delete(seal.name(hash));
  });
  await inSlices([...old], (ids) =>
    store.write((db) => db.deleteFrom('blobs').where('id', 'in', ids).where('stored_at', '<', before).execute()),
  );
  const whole = store.db.selectFrom('blobs').select('upload').where('upload', 'is not', null);
  const orphans = await store.db
    .selectFrom('blob_chunks')
    .select(['upload', 'position'])
    .where('upload', 'not in', whole)
    .where('stored_at', '<', before)
    .execute();
  for (const { upload, position } of orphans) {
    await store.write((db) =>
      db.deleteFrom('blob_chunks').where('upload', '=', upload).where('position', '=', position).execute(),
    );
  }
}
