import { listNames } from '../access/audit.ts';
import type { Fleet } from '../fleet.ts';
import { isSilent } from '../hosts/caller.ts';
import { pauseOf } from '../hosts/steering.ts';
import type { Database } from '../store/tables.ts';
import { currentRollout, isUnderWay, type Rollout } from './current.ts';
import { admit, changesNothing } from './start.ts';
import { type Decision, decide, type Member } from './waves.ts';

/** `away` hosts are pending, but silent or paused. */
type Tally = Record<Member['state'] | 'away', number>;

export const NO_HOSTS: Readonly<Tally> = { pending: 0, away: 0, running: 0, done: 0, failed: 0, excused: 0 };

/** The hosts that are asking this replica, and since when it could hear any. */
interface Listening extends Pick<Fleet, 'startedAt'> {
  readonly asking: ReadonlySet<string>;
}

async function membersOf(
  db: Database,
  { revision }: Rollout,
  { asking, startedAt }: Listening,
  now: number,
): Promise<Member[]> {
  const rows = await db
    .selectFrom('rollout_hosts')
    .innerJoin('hosts', 'name', 'rollout_hosts.host')
    .leftJoin('shares', (on) => on.on('shares.revision', '=', revision).onRef('shares.host', '=', 'name'))
    .select(['rollout_hosts.host', 'rollout_hosts.plays', 'wave', 'state', 'finished_at'])
    .select(['last_seen', 'patience', 'pause', 'local_pause', 'shares.plays as matched', 'mode'])
    .execute();
  return rows.map((row) => {
    const { host, state, matched, mode, patience } = row;
    // After the server has been down, the hosts that wait their turn must not be taken for dead, and all let go at once.
    const last_seen = state === 'pending' ? Math.max(row.last_seen ?? 0, startedAt) : row.last_seen;
    // A host outside the inventory gets its share only with its slot, and may then have nothing to report.
    const idle = state === 'running' && mode !== null && changesNothing({ plays: matched, mode });
    return Object.assign(row, {
      state: idle ? 'excused' : state,
      silent: !asking.has(host) && isSilent({ last_seen, patience }, now),
      paused: Boolean(pauseOf(row, now)),
    });
  });
}

function tallyOf(members: readonly Member[], admitted: number): Tally {
  const tally = { ...NO_HOSTS, running: admitted, pending: -admitted };
  for (const { state, silent, paused } of members) {
    tally[
      (state === 'pending' && silent) || ((state === 'pending' || state === 'running') && paused) ? 'away' : state
    ]++;
  }
  return tally;
}

function reasonOf({ halting }: Decision): string | null {
  const names = (failed: boolean): string =>
    listNames(halting.filter(({ state }) => (state === 'failed') === failed).map(({ host }) => host));
  return (
    [names(true) && `${names(true)} failed`, names(false) && `${names(false)} fell silent`]
      .filter(Boolean)
      .join('; ') || null
  );
}

/** Gives the hosts that have a new revision, and whether other replicas may now have slots to give. */
async function step(
  db: Database,
  rollout: Rollout,
  listening: Listening,
): Promise<{ woken: readonly string[]; moved: boolean }> {
  const now = Date.now();
  const members = await membersOf(db, rollout, listening, now);
  const course = { waves: JSON.parse(rollout.waves), wave: rollout.wave, soakMs: rollout.soak * 1000 };
  const decision = decide(course, members, listening.asking, now);
  const { state, wave, admitted } = decision;
  const standing = {
    state,
    wave,
    reason: reasonOf(decision),
    tally: JSON.stringify(tallyOf(members, admitted.length)),
  };
  const moved = state !== rollout.state || wave !== rollout.wave;
  if (moved || standing.reason !== rollout.reason || standing.tally !== rollout.tally) {
    await db.updateTable('rollouts').set(standing).where('id', '=', rollout.id).execute();
  }
  const woken =
    state === 'complete' ? members.filter((member) => member.state === 'pending').map(({ host }) => host) : admitted;
  await admit(db, rollout.revision, woken);
  if (state === 'complete') await db.deleteFrom('rollout_hosts').execute();
  return { woken, moved };
}

export async function stepRollout({ store, polls, log, startedAt }: Fleet): Promise<void> {
  const before = await currentRollout(store.db);
  if (!before || !isUnderWay(before)) return;
  const outcome = await store.write(async (db) => {
    const rollout = await currentRollout(db);
    return rollout && isUnderWay(rollout)
      ? step(db, rollout, { asking: new Set(polls.hosts()), startedAt })
      : undefined;
  });
  store.signal({ kind: 'wake', hosts: outcome?.woken ?? [] });
  if (!outcome?.moved) return;
  const { revision, state, wave, reason } = (await currentRollout(store.db)) as Rollout;
  log[state === 'halted' ? 'warn' : 'info']({ revision, wave, reason }, `the roll-out is ${state}`);
  store.signal({ kind: 'rollout' });
}
