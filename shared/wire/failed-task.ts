import type { Report } from './report.ts';

/** The task that a run ended on; -1 if it failed in none. */
export function failedTaskIndex(tasks: Report['tasks']): number {
  return tasks.findLastIndex(({ status, ignored }) => (status === 'failed' || status === 'unreachable') && !ignored);
}
