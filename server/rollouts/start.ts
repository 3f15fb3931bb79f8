import { sql } from 'kysely';
import { audit } from '../access/audit.ts';
import type { Fleet } from '../fleet.ts';
import { inSlices } from '../pacing.ts';
import { type Layout, layoutOf } from '../publishing/layout.ts';
import type { LastRun } from '../reports/summary.ts';
import type { Database, Row } from '../store/tables.ts';
import { currentRollout, isUnderWay, lastGoodRollout } from './current.ts';
import type { Wave } from './waves.ts';

interface Release extends Pick<Row<'rollouts'>, 'kind' | 'actor' | 'source'> {
  readonly revision: string;
  readonly warnings: readonly string[];
  /** Skips the waves. */
  readonly all: boolean;
}

type Member = Row<'rollout_hosts'>;

function newMember(host: string, plays: string, layout: Layout): Member {
  const wave = layout.waveOf.get(host) ?? null;
  return { host, plays, wave, state: 'pending', after_sequence: 0, old_failure: null, finished_at: null };
}

export function changesNothing({ plays, mode }: { plays: string | null; mode: string | null }): boolean {
  return plays === null || mode === 'audit';
}

/** Hosts that the inventory names are listed before they join, and those that it drops are forgotten if they never did. */
async function listInventory(db: Database, layout: Layout): Promise<void> {
  const rows = await db.selectFrom('hosts').select(['name', 'joined_at']).execute();
  const known = new Set(rows.map(({ name }) => name));
  const dropped = rows.filter(({ name, joined_at }) => joined_at === null && !layout.groupsOf.has(name));
  await inSlices(dropped, (slice) =>
    db
      .deleteFrom('hosts')
      .where(
        'name',
        'in',
        slice.map(({ name }) => name),
      )
      .execute(),
  );
  const added = layout.hosts.filter((name) => !known.has(name) && name !== 'localhost');
  await inSlices(added, (names) =>
    db
      .insertInto('hosts')
      .values(names.map((name) => ({ name })))
      .execute(),
  );
}

/** Gives the revision at once to the hosts for which it changes nothing, and returns those that must take turns. */
async function sortHosts(db: Database, revision: string, layout: Layout): Promise<Member[]> {
  const hosts = await db
    .selectFrom('hosts')
    .leftJoin('shares as old', (on) => on.onRef('old.host', '=', 'name').onRef('old.revision', '=', 'hosts.revision'))
    .leftJoin('shares as new', (on) => on.onRef('new.host', '=', 'name').on('new.revision', '=', revision))
    .leftJoin('shares as ran', (on) =>
      on.onRef('ran.host', '=', 'name').onRef('ran.revision', '=', 'attempted_revision'),
    )
    .select(['name', 'last_run', 'old.fingerprint as before', 'new.fingerprint as after', 'new.plays', 'new.mode'])
    .select(['ran.fingerprint as ran', 'attempted_revision', 'applied_revision', 'ahead'])
    .where('credential', 'is not', null)
    .execute();
  const unproven = await db
    .selectFrom('rollout_hosts')
    .selectAll()
    .where('state', 'in', ['running', 'failed'])
    .execute();
  const carried = new Map(unproven.map((member) => [member.host, member]));
  const members: Member[] = [];
  const unchanged: string[] = [];
  const harmless: string[] = [];
  for (const host of hosts) {
    const { name, last_run, after, plays, mode, attempted_revision, applied_revision } = host;
    // After a restore, what the server remembers of a host that is ahead is not what that host has.
    const { before, ran } = host.ahead ? { before: null, ran: null } : host;
    // It never got round to the revision in between, so there is nothing new for it to run.
    const converged = after === ran && attempted_revision === applied_revision && carried.get(name)?.state !== 'failed';
    const earlier = carried.get(name);
    if (after !== null && after === before) {
      unchanged.push(name);
      // What failed on this host is still in the project, so it must not go on to another.
      if (earlier) members.push(earlier);
    } else if (after !== null && (converged || changesNothing({ plays, mode }))) harmless.push(name);
    else {
      const failure = last_run === null ? undefined : (JSON.parse(last_run) as LastRun).failure;
      const old_failure = earlier ? earlier.old_failure : (failure?.signature ?? null);
      members.push({ ...newMember(name, plays ?? '', layout), old_failure });
    }
  }
  await inSlices(unchanged, async (names) => {
    const these = db.updateTable('hosts').where('name', 'in', names);
    for (const column of ['attempted_revision', 'applied_revision'] as const) {
      await these.set(column, revision).whereRef(column, '=', 'revision').execute();
    }
  });
  await inSlices([...unchanged, ...harmless], (names) =>
    db.updateTable('hosts').set({ revision }).where('name', 'in', names).execute(),
  );
  return members;
}

/** Makes a revision the fleet's own, in place of any roll-out that is under way. Gives the roll-out's id. */
export async function startRollout(fleet: Fleet, { revision, all, warnings, ...origin }: Release): Promise<number> {
  const layout = await layoutOf(fleet.store.db, revision);
  const waves: readonly Wave[] = all ? [] : layout.waves;
  const { id } = await fleet.store.write(async (db) => {
    await listInventory(db, layout);
    const members = await sortHosts(db, revision, layout);
    await db.deleteFrom('rollout_hosts').execute();
    await inSlices(members, (slice) => db.insertInto('rollout_hosts').values(slice).execute());
    if (all)
      await admit(
        db,
        revision,
        members.filter(({ state }) => state === 'pending').map(({ host }) => host),
      );
    await db.updateTable('rollouts').set({ state: 'superseded' }).where('state', 'in', ['rolling', 'halted']).execute();
    await audit(db, origin.actor, origin.kind, revision, origin.source);
    const course = { waves: JSON.stringify(waves), wave: 0, soak: layout.soak, tally: '{}' };
    return db
      .insertInto('rollouts')
      .values({
        ...origin,
        ...course,
        revision,
        state: 'rolling',
        created_at: Date.now(),
        warnings: JSON.stringify(warnings),
      })
      .returning('id')
      .executeTakeFirstOrThrow();
  });
  await fleet.stepRollout();
  fleet.store.signal({ kind: 'rollout' });
  fleet.store.signal({ kind: 'wake', hosts: 'all' });
  return id;
}

/**
 * Only runs of later manifests count for the roll-out. The clock tells of those that a restore has lost, since
 * sequences follow it.
 */
export function admit(db: Database, revision: string, hosts: readonly string[]): Promise<void> {
  const now = Date.now();
  const latest = sql<number>`case when sequence > ${now} then sequence else ${now} end`.as('latest');
  return inSlices(hosts, async (names) => {
    await db.updateTable('hosts').set({ revision }).where('name', 'in', names).execute();
    await db
      .updateTable('rollout_hosts')
      .set((row) => ({
        state: 'running',
        after_sequence: row.selectFrom('hosts').select(latest).whereRef('name', '=', 'host'),
      }))
      .where('host', 'in', names)
      .execute();
  });
}

/** A host that joins starts from the last good revision, and takes its turn in a roll-out that changes it. */
export async function placeNewHost(db: Database, host: string): Promise<void> {
  const [current, good] = [await currentRollout(db), await lastGoodRollout(db)];
  await db.deleteFrom('rollout_hosts').where('host', '=', host).execute();
  let revision = good?.revision ?? null;
  if (current && isUnderWay(current)) {
    const shareIn = (id: string): Promise<Pick<Row<'shares'>, 'fingerprint' | 'plays' | 'mode'> | undefined> =>
      db
        .selectFrom('shares')
        .select(['fingerprint', 'plays', 'mode'])
        .where('revision', '=', id)
        .where('host', '=', host)
        .executeTakeFirst();
    const [before, after] = [await shareIn(revision ?? ''), await shareIn(current.revision)];
    if ((after && (after.fingerprint === before?.fingerprint || changesNothing(after))) || current.waves === '[]')
      revision = current.revision;
    else {
      const member = newMember(host, after?.plays ?? '', await layoutOf(db, current.revision));
      await db.insertInto('rollout_hosts').values(member).execute();
    }
  }
  await db.updateTable('hosts').set({ revision }).where('name', '=', host).execute();
}
