import type { CompiledQuery } from 'kysely';
import { hashOf } from '#shared/wire/content.ts';
import type { Fleet } from '../fleet.ts';
import type { Database, Row } from '../store/tables.ts';

const COLUMNS = [
  ...['name', 'credential', 'next_credential', 'rotate_at', 'last_seen', 'patience', 'version', 'boot', 'ahead'],
  ...['sequence', 'manifest_digest', 'pause', 'converge', 'plan'],
] as const;

/** An agent that is calling, with all that tells whether its manifest still stands. */
export interface Caller extends Pick<Row<'hosts'>, (typeof COLUMNS)[number] | 'revision'> {
  /** Of its share. */
  readonly digest: string | null;
  readonly period: number | null;
  /** Its state in the current roll-out. */
  readonly state: Row<'rollout_hosts'>['state'] | null;
}

type Key = 'credential' | 'next_credential';

/** Every request of an agent begins with this query, and building it takes longer than running it. */
const compiled = new WeakMap<Database, Record<Key, CompiledQuery<Caller>>>();

function compile(db: Database, column: Key): CompiledQuery<Caller> {
  return db
    .selectFrom('hosts')
    .leftJoin('shares', (on) => on.onRef('shares.revision', '=', 'hosts.revision').onRef('shares.host', '=', 'name'))
    .leftJoin('rollout_hosts', 'rollout_hosts.host', 'name')
    .select([...COLUMNS, 'hosts.revision', 'digest', 'period', 'state'])
    .where(column, '=', '')
    .compile();
}

async function find(db: Database, column: Key, hash: string): Promise<Caller | undefined> {
  const queries = compiled.get(db) ?? {
    credential: compile(db, 'credential'),
    next_credential: compile(db, 'next_credential'),
  };
  compiled.set(db, queries);
  return (await db.executeQuery<Caller>({ ...queries[column], parameters: [hash] })).rows[0];
}

/** Nothing is cached, so a revocation holds from the next request, on every replica. */
export async function callerOf({ store }: Fleet, credential: string): Promise<Caller | undefined> {
  const hash = hashOf(credential);
  const caller = await find(store.db, 'credential', hash);
  if (caller) return caller;
  if (await find(store.db, 'next_credential', hash)) {
    await store.write((db) =>
      db
        .updateTable('hosts')
        .set({ credential: hash, next_credential: null })
        .where('next_credential', '=', hash)
        .execute(),
    );
  }
  return find(store.db, 'credential', hash);
}

interface Contact {
  readonly version: string | undefined;
  readonly boot: string | undefined;
  /** For a manifest request, the seconds that it may be held. */
  readonly wait: number | undefined;
}

/** `last_seen` is this coarse, so that most requests write nothing. */
const SEEN_MS = 20_000;
const GRACE_SECONDS = 120;

/** An agent that holds a poll open is due back when that ends. One on a timer may miss a run. */
function patienceFor(caller: Caller, wait: number | undefined, quietMs: number): number {
  if (wait) return Math.ceil(wait) + GRACE_SECONDS;
  return wait === 0 && caller.period && (quietMs > SEEN_MS || !caller.boot)
    ? 2 * caller.period + GRACE_SECONDS
    : caller.patience;
}

export async function noteContact({ store }: Fleet, caller: Caller, contact: Contact): Promise<void> {
  const now = Date.now();
  const quietMs = now - (caller.last_seen ?? 0);
  const patience = patienceFor(caller, contact.wait, quietMs);
  const { version = caller.version, boot = caller.boot } = contact;
  if (quietMs < SEEN_MS && patience === caller.patience && version === caller.version && boot === caller.boot) return;
  await store.write(async (db) => {
    const host = db.updateTable('hosts').where('name', '=', caller.name);
    await host.set({ last_seen: now, version, ...(patience === caller.patience ? {} : { patience }) }).execute();
    if (boot === caller.boot) return;
    // A machine never returns to an earlier boot.
    await host.set({ cloned_at: now }).where('previous_boot', '=', boot).execute();
    await host
      .set((row) => ({ previous_boot: row.ref('boot'), boot }))
      .where((row) => row.or([row('boot', 'is', null), row('boot', '!=', boot)]))
      .execute();
  });
}

export function isSilent({ last_seen, patience }: Pick<Row<'hosts'>, 'last_seen' | 'patience'>, now: number): boolean {
  return last_seen !== null && now > last_seen + patience * 1000;
}
