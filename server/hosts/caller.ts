import { hashOf } from '#shared/wire/content.ts';
import type { Fleet } from '../fleet.ts';
import { statement } from '../store/statement.ts';
import type { Row } from '../store/tables.ts';

const COLUMNS = [
  ...['name', 'rotate_at', 'last_seen', 'patience', 'version', 'boot', 'ahead'],
  ...['sequence', 'manifest_digest', 'pause', 'converge', 'plan'],
] as const;

/** An agent that is calling, with all that tells whether its manifest still stands. */
export interface Caller extends Pick<Row<'hosts'>, (typeof COLUMNS)[number] | 'revision'> {
  /** Of its share. */
  readonly digest: string | null;
  readonly period: number | null;
  /** Its state in the current roll-out. */
  readonly state: Row<'rollout_hosts'>['state'] | null;
  readonly after_sequence: number | null;
}

const findCallers = statement<{ hash: string }, Caller>(
  { hash: 'text' },
  `select hash as key, ${COLUMNS.join()}, hosts.revision, digest, period, state, after_sequence
     from given join hosts on credential = hash
     left join shares on shares.revision = hosts.revision and shares.host = name
     left join rollout_hosts on rollout_hosts.host = name`,
);

/** Nothing is cached, so a revocation holds from the next request, on every replica. */
export async function callerOf({ store }: Fleet, credential: string): Promise<Caller | undefined> {
  const hash = hashOf(credential);
  const caller = await store.readTogether(findCallers, hash, { hash });
  if (caller) return caller;
  if (await store.db.selectFrom('hosts').select('name').where('next_credential', '=', hash).executeTakeFirst()) {
    await store.write((db) =>
      db
        .updateTable('hosts')
        .set({ credential: hash, next_credential: null })
        .where('next_credential', '=', hash)
        .execute(),
    );
  }
  // Another request may have taken up the new credential meanwhile.
  return store.readTogether(findCallers, hash, { hash });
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

/** A timer calls this often, whatever the host's schedule. */
const TIMER_SECONDS = 360;

/**
 * An agent that holds a poll open is due back when that ends; by whole minutes, so that polls of different lengths
 * write nothing. One on a timer may miss a run.
 */
function patienceFor(caller: Caller, wait: number | undefined, quietMs: number): number {
  if (wait) return 60 * Math.ceil(wait / 60) + GRACE_SECONDS;
  return wait === 0 && caller.period && (quietMs > SEEN_MS || !caller.boot)
    ? 2 * Math.max(caller.period, TIMER_SECONDS) + GRACE_SECONDS
    : caller.patience;
}

/** A null leaves what is stored. A machine never returns to an earlier boot, so one that seems to is a clone. */
const storeContacts = statement<{
  host: string;
  seen: number;
  agent: string | null;
  seconds: number | null;
  booted: string | null;
}>(
  { host: 'text', seen: 'bigint', agent: 'text', seconds: 'bigint', booted: 'text' },
  `update hosts set
       last_seen = seen, version = agent, patience = coalesce(seconds, patience),
       cloned_at = case when booted = previous_boot then seen else cloned_at end,
       previous_boot = case when booted != boot then boot else previous_boot end,
       boot = coalesce(booted, boot)
     from given where name = host`,
);

export async function noteContact({ store }: Fleet, caller: Caller, contact: Contact): Promise<void> {
  const now = Date.now();
  const quietMs = now - (caller.last_seen ?? 0);
  const patience = patienceFor(caller, contact.wait, quietMs);
  const { version = caller.version, boot = caller.boot } = contact;
  if (quietMs < SEEN_MS && patience === caller.patience && version === caller.version && boot === caller.boot) return;
  await store.writeTogether(storeContacts, caller.name, {
    host: caller.name,
    seen: now,
    agent: version,
    seconds: patience === caller.patience ? null : patience,
    booted: boot === caller.boot ? null : boot,
  });
}

export function isSilent({ last_seen, patience }: Pick<Row<'hosts'>, 'last_seen' | 'patience'>, now: number): boolean {
  return last_seen !== null && now > last_seen + patience * 1000;
}
