import { LRUCache } from 'lru-cache';
import type { Recap } from '#shared/events/events.ts';
import { hashOf } from '#shared/wire/content.ts';
import { A_REBOOT } from '#shared/wire/protocol.ts';
import type { Report } from '#shared/wire/report.ts';
import type { Fleet } from '../fleet.ts';
import type { Database, Row } from '../store/tables.ts';
import { outlineOf, packDetail } from './packing.ts';
import { noteExports } from './reported.ts';

export const RECAP_KEYS = ['ok', 'changed', 'unreachable', 'failed', 'skipped', 'rescued', 'ignored'] as const;

export interface Failure {
  readonly task: string | null;
  readonly message: string;
  /** Equal for hosts that fail in the same way. */
  readonly signature: string;
}

/** What a host's row keeps of its newest run. */
export interface LastRun {
  readonly id: number;
  readonly status: Row<'runs'>['status'];
  readonly recap: Recap;
  readonly failure?: Failure | undefined;
  readonly waitingFor?: readonly string[] | undefined;
  readonly pendingHandlers?: readonly string[] | undefined;
  readonly restored?: true | undefined;
  readonly flapping?: true | undefined;
  readonly held?: number | undefined;
}

const MAX_SHOWN = 300;
const MAX_LISTED = 50;

/** The task that a run ended on; -1 if it failed in none. */
export function failedTaskIndex(tasks: Report['tasks']): number {
  return tasks.findLastIndex(({ status, ignored }) => (status === 'failed' || status === 'unreachable') && !ignored);
}

function failureOf(host: string, { outcome, tasks, error }: Report): Failure | undefined {
  if (outcome !== 'failed') return undefined;
  const task = tasks[failedTaskIndex(tasks)];
  const message = (task?.error ?? error ?? 'the run failed').slice(0, MAX_SHOWN).split('\n', 1)[0] as string;
  // Times, process ids, temporary names and the host's own name differ where the fault does not.
  const general = `${task?.name}\n${message}`.replaceAll(host, '').replace(/\w*\d\w*/g, '');
  return { task: task?.name.slice(0, MAX_SHOWN) ?? null, message, signature: hashOf(general).slice(0, 16) };
}

function statusOf({ outcome, recap, check, tasks }: Report): LastRun['status'] {
  if (outcome !== 'converged') return outcome;
  if (recap.changed === 0) return 'converged';
  return check || tasks.some(({ drift }) => drift) ? 'drifted' : 'changed';
}

function summarise(host: string, report: Report): Omit<LastRun, 'id'> {
  const some = (names: string[]): string[] | undefined =>
    names.length > 0 ? names.slice(0, MAX_LISTED).map((name) => name.slice(0, MAX_SHOWN)) : undefined;
  return {
    status: statusOf(report),
    recap: report.recap,
    failure: failureOf(host, report),
    waitingFor: some(report.waitingFor),
    pendingHandlers: some(report.pendingHandlers),
    restored: report.restored.length > 0 || undefined,
    flapping: report.tasks.some(({ flapping }) => flapping) || undefined,
    held: report.tasks.filter(({ status }) => status === 'held').length || undefined,
  };
}

/** If the report changes the host's state in the roll-out, gives the state that it had. */
async function judge(
  db: Database,
  host: string,
  report: Report,
  failure: Failure | undefined,
): Promise<Row<'rollout_hosts'>['state'] | undefined> {
  const member = await db.selectFrom('rollout_hosts').selectAll().where('host', '=', host).executeTakeFirst();
  if (!member || member.state === 'pending' || report.check || report.sequence <= member.after_sequence)
    return undefined;
  if (report.waitingFor.includes(A_REBOOT)) return undefined;
  const excused = member.state === 'done' ? 'done' : 'excused';
  const failed = failure && (member.state === 'done' || failure.signature !== member.old_failure);
  const state = report.outcome === 'converged' ? 'done' : failed ? 'failed' : excused;
  if (state === member.state) return undefined;
  await db.updateTable('rollout_hosts').set({ state, finished_at: Date.now() }).where('host', '=', host).execute();
  return member.state;
}

/** Reports that were sent together may be dated this far out of order. */
const CLOCK_SLACK_MS = 2000;
/** An outline is written again after this long, so retention may drop one that no run has used for longer. */
const OUTLINE_KNOWN_MS = 60_000;
const knownOutlines = new LRUCache<string, true>({ max: 20_000, ttl: OUTLINE_KNOWN_MS });

/** Resolves once the report is durable. `skew` is how far the host's clock is behind ours. */
export async function storeReport(
  fleet: Fleet,
  host: string,
  report: Report,
  skew: number,
  inRollout: boolean,
): Promise<void> {
  const now = Date.now();
  const started_at = Math.round(Math.max(0, Math.min(report.startedAt + skew, now)));
  const [outline, detail] = [outlineOf(report), packDetail(report)];
  const summary = summarise(host, report);
  const { revision, outcome } = report;
  const run = {
    ...{
      host,
      report: report.id,
      revision,
      cause: report.trigger,
      outcome,
      status: summary.status,
      checked: Number(report.check),
    },
    ...{ started_at, milliseconds: Math.round(report.milliseconds), outline: outline.id, detail },
    recap: JSON.stringify(RECAP_KEYS.map((key) => report.recap[key])),
  };
  const outlineKey = `${fleet.store.replica} ${run.outline}`;
  const known = knownOutlines.has(outlineKey);
  const effect = await fleet.store.write(async (db) => {
    if (!known) {
      await db
        .insertInto('outlines')
        .values(outline)
        .onConflict((on) => on.doNothing())
        .execute();
    }
    const stored = await db
      .insertInto('runs')
      .values(run)
      .onConflict((on) => on.doNothing())
      .returning('id')
      .executeTakeFirst();
    if (!stored) return undefined;
    const newest = await db
      .updateTable('hosts')
      .set({
        ...{ last_seen: now, last_run_at: started_at, last_run: JSON.stringify({ id: stored.id, ...summary }) },
        ...{ attempted_revision: revision, progress: null, converged: report.converge },
        applied_revision: outcome === 'converged' && !report.check ? revision : undefined,
      })
      .where('name', '=', host)
      .where((row) => row.or([row('last_run_at', 'is', null), row('last_run_at', '<=', started_at + CLOCK_SLACK_MS)]))
      .returning('exports')
      .executeTakeFirst();
    if (!newest) return undefined;
    return {
      judged: inRollout && (await judge(db, host, report, summary.failure)),
      exported:
        report.exports !== undefined &&
        !report.check &&
        (await noteExports(db, fleet.seal, host, newest.exports, report.exports)),
    };
  });
  if (!known) knownOutlines.set(outlineKey, true);
  // Hosts that ask do not move a halted roll-out, so it resumes before this host hears back.
  if (effect?.judged === 'failed') await fleet.stepRollout();
  else if (effect?.judged) fleet.background(fleet.stepRollout());
  if (effect?.exported) fleet.background(fleet.refreshShares());
}

/** Progress is a nicety, so it is the first thing to go under load. */
const PROGRESS_BACKLOG = 50;

export async function storeProgress({ store }: Fleet, host: string, progress: object): Promise<boolean> {
  if (store.backlog > PROGRESS_BACKLOG) return false;
  const stamped = JSON.stringify({ ...progress, at: Date.now() });
  await store.write((db) => db.updateTable('hosts').set({ progress: stamped }).where('name', '=', host).execute());
  return true;
}
