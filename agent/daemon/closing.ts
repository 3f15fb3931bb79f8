import { NO_RECAP } from '#shared/events/events.ts';
import type { PlanResult, Report } from '#shared/wire/report.ts';
import { pendingTopics } from '../unattended/journal.ts';
import { recordEnd } from './history.ts';
import type { Job, Letter } from './job.ts';
import { enqueue } from './outbox.ts';
import { Stored } from './state.ts';

export interface Running {
  readonly worker: string;
  readonly job: Job;
  /** In seconds since the boot, which setting the clock does not change. */
  readonly deadline: number;
}

/** There from the start of a run until its report is queued. */
export const storedRunning: Stored<Running> = new Stored('running.json', 'casual', ['worker', 'job']);

export type RunResult = Omit<PlanResult, 'plan'>;

/** A damaged journal fails the run, and must not keep that from being reported. */
function readableTopics(): string[] {
  try {
    return pendingTopics();
  } catch {
    return [];
  }
}

export function letterOf(
  job: Job,
  result: RunResult,
  extra: Partial<Pick<Report, 'restored' | 'exports'>> = {},
): Letter {
  if (job.plan) return { plan: { ...result, plan: job.plan.id } };
  const { id, sequence, revision, trigger, converge, check, startedAt } = job;
  const milliseconds = Math.min(Math.max(Date.now() - startedAt, 0), 2 ** 31 - 1);
  const pendingHandlers = readableTopics();
  return {
    report: {
      ...result,
      id,
      sequence,
      revision,
      trigger,
      converge,
      check,
      startedAt,
      milliseconds,
      restored: [],
      pendingHandlers,
      ...extra,
    },
  };
}

/** For a run of which nothing is known but why it ended. */
export function failedRun(job: Job, error: string): Letter {
  const recap = { ...NO_RECAP, failed: 1 };
  return letterOf(job, { outcome: 'failed', recap, tasks: [], error, waitingFor: [], warnings: [] });
}

/** The report is queued first: if a kill comes between the steps, the server keeps the first report with that id. */
export function closeRun(job: Job, letter: Letter, interrupted: boolean): void {
  enqueue(letter);
  if ('report' in letter) recordEnd(job, letter.report, interrupted);
  storedRunning.remove();
}
