import type { Recap } from '#shared/events/events.ts';
import { failedTaskIndex } from '#shared/wire/failed-task.ts';
import type { Report } from '#shared/wire/report.ts';
import { contentKey, type Job, revisionKey } from './job.ts';
import { bootId } from './processes.ts';
import { Stored } from './state.ts';

/** A reboot that is to end the boot `boot`. */
interface Reboot {
  readonly boot: string;
  readonly command: string;
  readonly delaySeconds: number;
  readonly timeoutSeconds: number;
  /** In seconds since that boot. */
  readonly orderedAt?: number;
}

/** What later runs must know of earlier ones. It is rewritten only when it changes, which a quiet run does not do. */
export interface History {
  attempted?: { readonly revision: string; readonly content: string; readonly check: boolean };
  /** The last content that converged for real. */
  applied?: { readonly revision: string; readonly content: string };
  /** The revision whose run-once tasks have had their turn. */
  settled?: string | undefined;
  /** The last `towline converge` and the last plan that were answered. */
  converge?: string | undefined;
  plan?: string | undefined;
  /** The last turn in a roll-out that was taken. */
  admitted?: number | undefined;
  /** For each task that changed in the last run, how many runs in a row it has. */
  streaks?: Record<string, number>;
  /** The fingerprints of the tasks that run even in check mode, as the published content has them. */
  probes?: readonly string[];
  /** The files that a task has put a secret in. */
  secretPaths?: readonly string[];
  /** A run was killed, and may have left drafts beside its files. */
  untidy?: boolean | undefined;
  /** Runs in a row that were put back or cut short, and how long to wait after the last. */
  retry?: { readonly count: number; readonly seconds: number } | undefined;
  /** The reboot tasks that have had their reboot. It is `resuming` until the run that they broke off has converged. */
  rebooted?: { readonly revision: string; readonly tasks: readonly string[]; readonly resuming?: boolean } | undefined;
  reboot?: Reboot | undefined;
}

export interface LastRun {
  readonly boot: string;
  readonly endedAt: number;
  readonly revision: string;
  readonly outcome: Report['outcome'];
  readonly check: boolean;
  readonly recap: Recap;
  readonly error?: string | undefined;
}

export const storedHistory: Stored<History> = new Stored('history.json', 'kept');
export const storedLastRun: Stored<LastRun> = new Stored('last-run.json', 'casual', ['endedAt', 'recap']);

const FIRST_RETRY_SECONDS = { restored: 60, interrupted: 2 };
const LONGEST_RETRY_SECONDS = 3600;

export function updateHistory(change: (history: History) => void): History {
  const history = storedHistory.read() ?? {};
  const before = JSON.stringify(history);
  change(history);
  if (JSON.stringify(history) !== before) storedHistory.write(history);
  return history;
}

/** Recorded before the run, so that it holds even if the run is killed. */
export function recordStart(job: Job): History {
  return updateHistory((history) => {
    if (job.plan) {
      history.plan = job.plan.id;
      return;
    }
    const content = contentKey(job.content);
    const asked = job.converge !== undefined && job.converge !== history.converge;
    if (asked || history.attempted?.content !== content) history.retry = undefined;
    if (history.attempted?.content !== content) history.streaks = {};
    if (history.reboot?.boot !== bootId()) history.reboot = undefined;
    if (!job.check && (asked || history.settled !== revisionKey(job.content))) history.settled = undefined;
    if (!job.check && (asked || history.rebooted?.revision !== revisionKey(job.content))) history.rebooted = undefined;
    history.converge = job.converge ?? history.converge;
    history.admitted = job.admitted ?? history.admitted;
    history.attempted = { revision: job.revision, content, check: job.check };
  });
}

function failureOf({ error, tasks }: Pick<Report, 'error' | 'tasks'>): string | undefined {
  const task = tasks[failedTaskIndex(tasks)];
  return error ?? (task && `${task.name}: ${task.error ?? 'failed'}`);
}

/** For a run that fails after all its tasks have converged: what was written to run once is not to run again. */
export function recordSettled(job: Job): void {
  updateHistory((history) => {
    history.settled = revisionKey(job.content);
  });
}

export function recordEnd(job: Job, report: Report, interrupted: boolean): void {
  const { revision, outcome, check, recap } = report;
  updateHistory((history) => {
    const count = (history.retry?.count ?? 0) + 1;
    const first =
      report.restored.length > 0 ? FIRST_RETRY_SECONDS.restored : interrupted ? FIRST_RETRY_SECONDS.interrupted : 0;
    history.retry = first ? { count, seconds: Math.min(first * 2 ** (count - 1), LONGEST_RETRY_SECONDS) } : undefined;
    if (interrupted) history.untidy = true;
    if (outcome !== 'converged' || check) return;
    history.untidy = undefined;
    history.applied = { revision, content: contentKey(job.content) };
    history.settled = revisionKey(job.content);
  });
  const error = outcome === 'failed' ? failureOf(report) : undefined;
  storedLastRun.write({ boot: bootId(), endedAt: Date.now(), revision, outcome, check, recap, error });
}
