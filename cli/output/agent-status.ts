import { describePause } from '#agent/daemon/pause.ts';
import type { LocalStatus } from '#agent/daemon/status.ts';
import { describeRecap } from '#agent/daemon/summary.ts';

export function describeStatus(state: LocalStatus): string {
  const { last_run: last, schedule, revision, applied } = state;
  const rows: [string, string | number | false | null | undefined][] = [
    ['Host', state.host],
    ['Server', state.server],
    ['Version', state.version],
    ['Status', state.idle && state.status === 'idle' ? `idle: ${state.idle}` : state.status],
    ['Pause', state.pause && describePause(state.pause)],
    ['Revision', revision && (revision === applied ? revision : `${revision} (last applied: ${applied ?? 'none'})`)],
    ['Last run', last && `${last.ended_at}, ${last.check ? 'audit, ' : ''}${describeRecap(last.recap)}`],
    ['Error', last?.error],
    ['Schedule', schedule && `${schedule.cron} (${schedule.mode})`],
    ['Next tick', state.next_tick],
    ['Retry in', state.retry_in_seconds && `${state.retry_in_seconds} s`],
    ['Pending handlers', state.pending_handlers.join(', ')],
    ['Queued reports', state.queued_reports],
  ];
  return rows
    .filter(([, value]) => value)
    .map(([name, value]) => `${`${name}:`.padEnd(18)}${value}`)
    .join('\n');
}
