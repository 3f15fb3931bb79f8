import type { Recap } from '#shared/events/events.ts';
import type { TaskReport } from '#shared/wire/report.ts';
import type { Letter } from './job.ts';
import { log } from './log.ts';

export function describeRecap(recap: Recap): string {
  return Object.entries(recap)
    .map(([name, count]) => `${name}=${count}`)
    .join(' ');
}

function logTask({ name, status, ignored, error, output, drift, flapping }: TaskReport, check: boolean): void {
  if (status === 'changed') {
    const verb = check ? 'Would change' : drift ? 'Repaired' : 'Changed';
    log[flapping ? 'warn' : 'info'](
      { task: name, drift, flapping },
      `${verb}: ${name}${flapping ? ' (three runs in a row)' : ''}`,
    );
  } else if ((status === 'failed' || status === 'unreachable') && !ignored) {
    log.error({ task: name }, [`Failed: ${name}`, error, output].filter(Boolean).join('\n').slice(0, 4000));
  }
}

/** One line for a run in which nothing happened, and one more for each thing that did. */
export function logLetter(letter: Letter): void {
  if ('plan' in letter) {
    log.info({ plan: letter.plan.plan }, `Answered a plan: ${describeRecap(letter.plan.recap)}`);
    return;
  }
  const { id, revision, trigger, outcome, recap, tasks, error, restored, waitingFor, warnings, check, milliseconds } =
    letter.report;
  if (trigger === 'revision' || trigger === 'manual') for (const warning of warnings) log.warn(warning);
  for (const task of tasks) logTask(task, check);
  for (const path of restored) log.warn({ path }, `Put back: ${path}`);
  if (error) log.error(error);
  const held = tasks.filter(({ status }) => status === 'held').length;
  const words = {
    converged: check ? 'audited' : 'converged',
    failed: 'failed',
    waiting: `is waiting for ${waitingFor.join(', ')}`,
  };
  log[outcome === 'failed' ? 'error' : 'info'](
    { run: id, revision, trigger, outcome, recap, held, milliseconds },
    `Revision ${revision} ${words[outcome]} (${trigger}, ${milliseconds} ms): ${describeRecap(recap)}${held ? ` held=${held}` : ''}`,
  );
}
