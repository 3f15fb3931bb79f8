import { didYouMean } from '#shared/text/nearest.ts';
import type { Fleet } from '../fleet.ts';
import { isSilent } from '../hosts/caller.ts';
import { pauseOf } from '../hosts/steering.ts';
import { inSlices } from '../pacing.ts';
import { type Layout, layoutOf, NO_LAYOUT } from '../publishing/layout.ts';
import { Refusal } from '../refusal.ts';
import type { LastRun } from '../reports/summary.ts';
import { currentRollout } from '../rollouts/current.ts';
import {
  HOST_FLAGS,
  HOST_STATUSES,
  type HostStatus,
  type HostSummary,
  moment,
  type RolloutView,
  type Watched,
} from '../routes/shapes.ts';
import type { Database, Row } from '../store/tables.ts';
import { parseFilter } from './filter.ts';
import { compileFilter } from './matching.ts';

const COLUMNS = [
  ...[
    'name',
    'joined_at',
    'revoked_at',
    'last_seen',
    'patience',
    'version',
    'cloned_at',
    'ahead',
    'pause',
    'local_pause',
  ],
  ...['progress', 'attempted_revision', 'applied_revision', 'last_run_at', 'last_run'],
] as const;

interface HostRow extends Pick<Row<'hosts'>, (typeof COLUMNS)[number] | 'revision'> {
  readonly plays: string | null;
  readonly mode: Row<'shares'>['mode'] | null;
}

const MAX_SHOWN_RUNNING = 20;
/** A clone that is seen no more is forgotten after this long. */
const CLONED_MS = 86_400_000;

function statusOf(row: HostRow, run: LastRun | undefined, paused: boolean, now: number): HostStatus {
  if (row.revoked_at !== null) return 'revoked';
  if (row.joined_at === null) return 'never-seen';
  if (paused) return 'paused';
  if (isSilent(row, now)) return 'silent';
  if (row.mode !== null && row.plays === null) return 'unmatched';
  return run?.status ?? 'pending';
}

function summarise(
  row: HostRow,
  layout: Layout,
  overrides: ReadonlyMap<string | null, string[]>,
  now: number,
): HostSummary {
  const run: LastRun | undefined = row.last_run === null ? undefined : JSON.parse(row.last_run);
  const progress = row.progress === null || isSilent(row, now) ? undefined : JSON.parse(row.progress);
  const pause = pauseOf(row, now);
  const flags = {
    cloned: row.cloned_at !== null && now < row.cloned_at + CLONED_MS,
    flapping: run?.flapping,
    restored: run?.restored,
    held: run?.held,
    outdated: run && row.plays !== null && row.revision !== row.attempted_revision,
    ahead: row.ahead,
  };
  return {
    host: row.name,
    status: statusOf(row, run, pause !== undefined, now),
    revision: row.attempted_revision,
    last_seen: moment(row.last_seen),
    recap: run?.recap ?? null,
    applied_revision: row.applied_revision,
    target_revision: row.revision,
    overrides: overrides.get(row.revision) ?? [],
    groups: layout.groupsOf.get(row.name) ?? [],
    mode: row.mode,
    flags: HOST_FLAGS.filter((flag) => flags[flag]),
    last_run: run ? { id: run.id, at: moment(row.last_run_at ?? 0) } : null,
    failure: run?.failure ?? null,
    waiting_for: run?.waitingFor ?? [],
    pending_handlers: run?.pendingHandlers ?? [],
    pause: pause ? { ...pause, until: moment(pause.until) } : null,
    running: progress ? { task: progress.task, done: progress.done } : null,
    agent_version: row.version,
  };
}

async function currentLayout(db: Database): Promise<Layout> {
  const rollout = await currentRollout(db);
  return rollout ? layoutOf(db, rollout.revision) : NO_LAYOUT;
}

async function summaries(db: Database, names?: readonly string[]): Promise<HostSummary[]> {
  if (names?.length === 0) return [];
  const rows = await db
    .selectFrom('hosts')
    .leftJoin('shares', (on) => on.onRef('shares.revision', '=', 'hosts.revision').onRef('host', '=', 'name'))
    .select([...COLUMNS, 'hosts.revision', 'plays', 'mode'])
    .$if(names !== undefined, (query) => query.where('name', 'in', names ?? []))
    .execute();
  const inUse = [...new Set(rows.map(({ revision }) => revision ?? '')).add('')];
  const revisions = await db.selectFrom('revisions').select(['id', 'overrides']).where('id', 'in', inUse).execute();
  const overrides = new Map(revisions.map(({ id, overrides }) => [id, JSON.parse(overrides)]));
  const [layout, now] = [await currentLayout(db), Date.now()];
  const hosts: HostSummary[] = [];
  await inSlices(rows, (slice) => hosts.push(...slice.map((row) => summarise(row, layout, overrides, now))));
  return hosts.sort((a, b) => (a.host < b.host ? -1 : 1));
}

/** The hosts that pass a filter, by name. */
export async function listHosts(fleet: Fleet, filter = ''): Promise<HostSummary[]> {
  return filterHosts(fleet, await summaries(fleet.store.db), filter);
}

/** `hosts` is the whole fleet. */
export async function filterHosts(fleet: Fleet, hosts: HostSummary[], filter: string): Promise<HostSummary[]> {
  return hosts.filter(await compileFilter(fleet, parseFilter(filter), hosts, await currentLayout(fleet.store.db)));
}

export async function findHost({ store }: Fleet, name: string): Promise<HostSummary> {
  const [host] = await summaries(store.db, [name]);
  if (!host) throw new Refusal(404, `There is no host ${name}`);
  return host;
}

/** The hosts to act on. A filter that matches none is taken for a mistake. */
export async function selectHosts(fleet: Fleet, filter: string): Promise<HostSummary[]> {
  const hosts = await listHosts(fleet, filter);
  if (hosts.length > 0) return hosts;
  const { groups, hosts: names } = await currentLayout(fleet.store.db);
  throw new Refusal(404, `No host matches '${filter}'`, didYouMean(filter, [...groups.keys(), ...names]));
}

export function countByStatus(hosts: readonly HostSummary[]): Record<HostStatus, number> {
  const counts = Object.fromEntries(HOST_STATUSES.map((status) => [status, 0])) as Record<HostStatus, number>;
  for (const { status } of hosts) counts[status]++;
  return counts;
}

/** Whether an agent would run now, if it were asked. */
export function canRun({ status, target_revision }: HostSummary): boolean {
  return target_revision !== null && !['paused', 'silent', 'unmatched', 'never-seen', 'revoked'].includes(status);
}

function watch(awaited: readonly HostSummary[], answered: readonly HostSummary[], since: number): Watched {
  return {
    finished: answered.filter(({ last_run }) => last_run && last_run.id > since),
    running: awaited.filter(({ running }) => running).slice(0, MAX_SHOWN_RUNNING),
    expected: awaited.length,
  };
}

/** How the hosts that were asked to converge are getting on. `since` is the last run that the watcher has seen. */
export async function watchConverge({ store: { db } }: Fleet, id: string, since: number): Promise<Watched> {
  const rows = await db.selectFrom('hosts').select(['name', 'converged']).where('converge', '=', id).execute();
  const answered = new Map(rows.map(({ name, converged }) => [name, converged === id]));
  const hosts = await summaries(db);
  const awaited = hosts.filter((host) => answered.get(host.host) === false && canRun(host));
  return watch(
    awaited,
    hosts.filter(({ host }) => answered.get(host)),
    since,
  );
}

/** The same for a roll-out. */
export async function watchRollout(
  { store: { db } }: Fleet,
  { revision, at }: RolloutView,
  since: number,
): Promise<Watched> {
  const hosts = (await summaries(db)).filter((host) => host.target_revision === revision);
  const awaited = hosts.filter((host) => host.revision !== revision && canRun(host));
  return watch(
    awaited,
    hosts.filter((host) => host.revision === revision && (host.last_run?.at ?? '') >= at),
    since,
  );
}
