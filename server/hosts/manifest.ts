import { LRUCache } from 'lru-cache';
import { type ContentIndex, hashOf, partHashes, type Tree } from '#shared/wire/content.ts';
import { DEFAULT_SCHEDULE, type Manifest, type ManifestAnswer, type ManifestQuery } from '#shared/wire/manifest.ts';
import { PROTOCOL } from '#shared/wire/protocol.ts';
import type { Fleet } from '../fleet.ts';
import { planJob } from '../plans/jobs.ts';
import { shareOf } from '../publishing/shares.ts';
import { currentRollout } from '../rollouts/current.ts';
import { statement } from '../store/statement.ts';
import type { Caller } from './caller.ts';

function digestOf({ keys }: Fleet, { revision, digest, pause, converge, plan, rotate_at }: Caller): string {
  return hashOf(JSON.stringify([keys.trust.serial, revision, digest, pause, converge, plan, rotate_at])).slice(0, 32);
}

async function manifestOf(fleet: Fleet, caller: Caller, sequence: number): Promise<Manifest> {
  const { name, revision } = caller;
  const share = revision === null ? undefined : await shareOf(fleet, revision, name);
  const unplaced = caller.state === 'pending' ? 'its turn in the roll-out has not come' : 'nothing has been published';
  return {
    protocol: PROTOCOL,
    host: name,
    sequence,
    revision: share?.content ? revision : null,
    content: share?.content ? { ...share.content, layers: [...share.content.layers] } : null,
    idle: share?.content ? null : share ? `no play matches ${name}` : unplaced,
    schedule: share?.schedule ?? DEFAULT_SCHEDULE,
    pause: caller.pause === null ? null : JSON.parse(caller.pause),
    converge: caller.converge,
    admitted: caller.state === 'running' ? (caller.after_sequence ?? undefined) : undefined,
    plan: await planJob(fleet, caller),
    rotate: caller.rotate_at,
  };
}

/**
 * After a restore from backup, hosts hold revisions that the server has forgotten. They keep them until the next
 * publish or rollback, rather than be taken back unasked. Sequences follow the clock, so they tell which came first.
 */
async function isAhead({ store }: Fleet, caller: Caller, { sequence, revision }: ManifestQuery): Promise<boolean> {
  if (sequence <= caller.sequence || revision === undefined || revision === caller.revision) return false;
  return caller.state === 'pending' || ((await currentRollout(store.db))?.created_at ?? 0) < sequence;
}

/** It holds only if no other request has moved the host on meanwhile. */
const moveOn = statement<{ host: string; held: number; next: number; digest: string }>(
  { host: 'text', held: 'bigint', next: 'bigint', digest: 'text' },
  `update hosts set sequence = next, manifest_digest = digest, ahead = 0
   from given where name = host and sequence = held returning name as key`,
);

/** `raced` means that the host's row changed meanwhile, and must be read again. */
export async function nextManifest(
  fleet: Fleet,
  caller: Caller,
  query: ManifestQuery,
): Promise<ManifestAnswer | 'unchanged' | 'raced'> {
  if (caller.revision !== null && caller.digest === null) {
    await shareOf(fleet, caller.revision, caller.name);
    return 'raced';
  }
  const digest = digestOf(fleet, caller);
  const { name: host, sequence: held } = caller;
  const least = Math.max(query.sequence, caller.state === 'running' ? (caller.after_sequence ?? 0) + 1 : 0);
  const standing = digest === caller.manifest_digest && held >= least;
  if (standing && query.sequence === held) return 'unchanged';
  if (await isAhead(fleet, caller, query)) {
    if (!caller.ahead) {
      await fleet.store.write((db) =>
        db.updateTable('hosts').set({ ahead: 1 }).where('name', '=', host).where('sequence', '=', held).execute(),
      );
    }
    return 'unchanged';
  }
  const sequence = standing ? held : Math.max(Date.now(), held + 1, least + 1);
  const manifest = await manifestOf(fleet, caller, sequence);
  if (!standing && !(await fleet.store.writeTogether(moveOn, host, { host, held, next: sequence, digest })))
    return 'raced';
  return { manifest: fleet.keys.sign('manifest', manifest), handOvers: fleet.keys.handOversAfter(query.keys) };
}

/** The hashes of a tree's files, by the tree's own hash. */
const trees = new LRUCache<string, ReadonlySet<string>, Fleet>({
  maxSize: 500_000,
  sizeCalculation: (hashes) => hashes.size + 10,
  ignoreFetchAbort: true,
  fetchMethod: async (hash, _stale, { context }) =>
    new Set((await context.blobs.readJson<Tree>(hash)).files.map((file) => file.hash)),
});

async function holds(fleet: Fleet, content: ContentIndex | null | undefined, hash: string): Promise<boolean> {
  if (!content) return false;
  return partHashes(content).includes(hash) || (await trees.forceFetch(content.tree, { context: fleet })).has(hash);
}

export async function mayFetch(fleet: Fleet, caller: Caller, hash: string): Promise<boolean> {
  const share = caller.revision === null ? undefined : await shareOf(fleet, caller.revision, caller.name);
  return (await holds(fleet, share?.content, hash)) || holds(fleet, (await planJob(fleet, caller))?.content, hash);
}
