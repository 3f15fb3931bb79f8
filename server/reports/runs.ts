import { LRUCache } from 'lru-cache';
import { RECAP_KEYS } from '#shared/events/events.ts';
import type { Progress, Report } from '#shared/wire/report.ts';
import type { Fleet } from '../fleet.ts';
import type { Caller } from '../hosts/caller.ts';
import { judge } from '../rollouts/judging.ts';
import type { Dialect } from '../store/migrations.ts';
import type { Seal } from '../store/seal.ts';
import { statement } from '../store/statement.ts';
import type { Database, Row } from '../store/tables.ts';
import { outlineOf, packDetail } from './packing.ts';
import { noteExports } from './reported.ts';
import { type LastRun, summarise } from './summary.ts';

/** Reports that were sent together may be dated this far out of order. */
const CLOCK_SLACK_MS = 2000;
/** An outline is written again after this long, so retention may drop one that no run has used for longer. */
const OUTLINE_KNOWN_MS = 60_000;
const knownOutlines = new LRUCache<string, true>({ max: 20_000, ttl: OUTLINE_KNOWN_MS });

/** A report that is ready to be stored. */
interface Arrival {
  readonly report: Report;
  readonly run: Omit<Row<'runs'>, 'id'>;
  readonly summary: Omit<LastRun, 'id'>;
  /** Unless it is known to be stored. */
  readonly outline: Row<'outlines'> | undefined;
  readonly inRollout: boolean;
  readonly seal: Seal;
}

interface Effect {
  /** The state that the host had in the roll-out, if the run changed it. */
  readonly judged: Row<'rollout_hosts'>['state'] | undefined;
  readonly exported: boolean;
}

const insertOutlines = statement<Row<'outlines'>>(
  { id: 'text', tasks: 'text' },
  // Without a `where`, SQLite reads `on` as the start of a join's condition.
  'insert into outlines (id, tasks) select * from given where true on conflict do nothing',
);

const RUN_COLUMNS = {
  host: 'text',
  report: 'text',
  revision: 'text',
  cause: 'text',
  outcome: 'text',
  status: 'text',
  checked: 'bigint',
  started_at: 'bigint',
  milliseconds: 'bigint',
  recap: 'text',
  outline: 'text',
  detail: 'bytea',
} as const;

const insertRuns = statement<Arrival['run'], { id: number }>(
  RUN_COLUMNS,
  `insert into runs (${Object.keys(RUN_COLUMNS).join()}) select * from given where true
   on conflict do nothing returning host as key, id`,
);

/** Gives the hosts of which these are the newest runs. */
const noteLastRuns = statement<
  {
    host: string;
    seen: number;
    started: number;
    summary: string;
    attempted: string;
    applied: string | null;
    answered: string | null;
  },
  Pick<Row<'hosts'>, 'exports'>
>(
  {
    host: 'text',
    seen: 'bigint',
    started: 'bigint',
    summary: 'text',
    attempted: 'text',
    applied: 'text',
    answered: 'text',
  },
  `update hosts set
     last_seen = seen, last_run_at = started, last_run = summary, attempted_revision = attempted, progress = null,
     applied_revision = coalesce(applied, applied_revision), converged = coalesce(answered, converged)
   from given where name = host and coalesce(last_run_at, 0) <= started + ${CLOCK_SLACK_MS}
   returning name as key, exports`,
);

async function storeArrivals(db: Database, dialect: Dialect, arrivals: Arrival[]): Promise<Map<string, Effect>> {
  await insertOutlines(db, dialect, [...new Set(arrivals.flatMap(({ outline }) => outline ?? []))]);
  const stored = await insertRuns(
    db,
    dialect,
    arrivals.map(({ run }) => run),
  );
  const lastRuns = arrivals
    .filter(({ run }) => stored.has(run.host))
    .map(({ report, run, summary }) => ({
      host: run.host,
      seen: Date.now(),
      started: run.started_at,
      summary: JSON.stringify({ id: stored.get(run.host)?.id, ...summary }),
      attempted: report.revision,
      applied: report.outcome === 'converged' && !report.check ? report.revision : null,
      answered: report.converge ?? null,
    }));
  const hosts = await noteLastRuns(db, dialect, lastRuns);
  const newest = arrivals.filter(({ run }) => hosts.has(run.host));
  const rolling = newest
    .filter(({ inRollout }) => inRollout)
    .map(({ report, run, summary }) => ({ host: run.host, report, failure: summary.failure }));
  const judged = await judge(db, dialect, rolling);
  const effects = new Map<string, Effect>();
  for (const {
    report,
    run: { host },
    seal,
  } of newest) {
    const exported =
      report.exports !== undefined &&
      !report.check &&
      (await noteExports(db, seal, host, hosts.get(host)?.exports ?? null, report.exports));
    effects.set(host, { judged: judged.get(host), exported });
  }
  return effects;
}

/** Resolves once the report is durable. `skew` is how far the host's clock is behind ours. */
export async function storeReport(fleet: Fleet, caller: Caller, report: Report, skew: number): Promise<void> {
  const { store, seal } = fleet;
  const [outline, summary] = [outlineOf(report), summarise(caller.name, report)];
  const run = {
    host: caller.name,
    report: report.id,
    revision: report.revision,
    cause: report.trigger,
    outcome: report.outcome,
    status: summary.status,
    checked: Number(report.check),
    started_at: Math.round(Math.max(0, Math.min(report.startedAt + skew, Date.now()))),
    milliseconds: Math.round(report.milliseconds),
    recap: JSON.stringify(RECAP_KEYS.map((key) => report.recap[key])),
    outline: outline.id,
    detail: packDetail(report),
  };
  const outlineKey = `${store.replica} ${outline.id}`;
  const known = knownOutlines.has(outlineKey);
  const arrival = {
    report,
    run,
    summary,
    outline: known ? undefined : outline,
    inRollout: caller.state !== null,
    seal,
  };
  const effect = await store.writeTogether(storeArrivals, caller.name, arrival);
  if (!known) knownOutlines.set(outlineKey, true);
  // Hosts that ask do not move a halted roll-out, so it resumes before this host hears back.
  if (effect?.judged === 'failed') await fleet.stepRollout();
  else if (effect?.judged) fleet.background(fleet.stepRollout());
  if (effect?.exported) fleet.background(fleet.refreshShares());
}

/** Progress is a nicety, so it is the first thing to go under load. */
const PROGRESS_BACKLOG = 50;

/** Progress that its own run's report has overtaken would show the host as running until its next run. */
const noteProgress = statement<{ host: string; run: string; told: string }>(
  { host: 'text', run: 'text', told: 'text' },
  `update hosts set progress = told from given
   where name = given.host and not exists (select 1 from runs where runs.host = name and report = run)`,
);

export async function storeProgress({ store }: Fleet, host: string, progress: Progress): Promise<boolean> {
  if (store.backlog > PROGRESS_BACKLOG) return false;
  await store.writeTogether(noteProgress, host, { host, run: progress.run, told: JSON.stringify(progress) });
  return true;
}
