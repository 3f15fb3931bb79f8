import type { Recap } from '#shared/events/events.ts';
import { hashOf } from '#shared/wire/content.ts';
import { failedTaskIndex } from '#shared/wire/failed-task.ts';
import type { Report } from '#shared/wire/report.ts';
import type { Row } from '../store/tables.ts';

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

export function summarise(host: string, report: Report): Omit<LastRun, 'id'> {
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
