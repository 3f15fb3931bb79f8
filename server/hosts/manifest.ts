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

function admittedAt({ state, after_sequence }: Caller): number | undefined {
  return state === 'running' ? (after_sequence as number) : undefined;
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
    admitted: admittedAt(caller),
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

/** It holds only if no other request, and no roll-out, has moved the host on meanwhile. */
const moveOn = statement<{ host: string; held: number; had: string; next: number; digest: string }>(
  { host: 'text', held: 'bigint', had: 'text', next: 'bigint', digest: 'text' },
  `update hosts set sequence = next, manifest_digest = digest, ahead = 0
   from given where name = host and sequence = held and coalesce(revision, '') = had returning name as key`,
);

/** The host may have taken its turn, and reported it to the server that a restore has replaced. */
async function renewTurn({ store }: Fleet, host: string, after_sequence: number): Promise<'raced'> {
  await store.write((db) => db.updateTable('rollout_hosts').set({ after_sequence }).where('host', '=', host).execute());
  return 'raced';
}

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
  const admitted = admittedAt(caller);
  const least = Math.max(query.sequence, admitted === undefined ? 0 : admitted + 1);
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
  if (admitted !== undefined && query.sequence > Math.max(held, admitted))
    return renewTurn(fleet, host, query.sequence);
  const sequence = standing ? held : Math.max(Date.now(), held + 1, least + 1);
  const manifest = await manifestOf(fleet, caller, sequence);
  const move = { host, held, had: caller.revision ?? '', next: sequence, digest };
  if (!standing && !(await fleet.store.writeTogether(moveOn, host, move))) return 'raced';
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
