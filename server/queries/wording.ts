// What the commands, the dashboard and alerts all say in the same words.
import { counted } from '#shared/text/counted.ts';
import { formatDuration } from '#shared/text/duration.ts';
import type { HostSummary, PlanEntry, RolloutView } from '../routes/shapes.ts';

export function ago(time: string | null): string | null {
  return time && `${formatDuration((Date.now() - Date.parse(time)) / 1000)} ago`;
}

export function describeRollout({ revision, state, reason, waves, wave, hosts }: RolloutView): string {
  const total = Object.values(hosts).reduce((sum, count) => sum + count, 0);
  const done = `${hosts.done} of ${counted(total, 'host')} done${hosts.away > 0 ? `, ${hosts.away} paused or silent` : ''}`;
  if (state === 'halted') return `Revision ${revision} is halted: ${reason} (${done})`;
  if (state === 'superseded') return `Revision ${revision} was replaced by a later one`;
  if (state === 'complete') return `Revision ${revision} is rolled out${total > 0 ? ` (${done})` : ''}`;
  return `Revision ${revision} is rolling out${waves.length > 0 ? `, wave ${wave + 1} of ${waves.length}: ${waves[wave]}` : ''} (${done})`;
}

const FLAG_NOTES: Readonly<Record<HostSummary['flags'][number], string>> = {
  cloned: 'two machines use its credential',
  flapping: 'a task changes at every run',
  restored: 'files were put back',
  held: '',
  outdated: 'has not run its new revision',
  ahead: 'newer than this restored server: publish again',
};

export function notesOf({
  failure,
  waiting_for,
  pause,
  running,
  flags,
  mode,
  pending_handlers,
  status,
}: HostSummary): string {
  const notes = [
    pause &&
      `by ${pause.by}${pause.local ? ' on the host' : ''}${pause.until ? ` until ${pause.until}` : ''}${pause.reason && `: ${pause.reason}`}`,
    status === 'unmatched' && 'no play matches it',
    running && `running ${running.task}`,
    failure && [failure.task, failure.message].filter(Boolean).join(': '),
    waiting_for.length > 0 && `waiting for ${waiting_for.join(', ')}`,
    pending_handlers.length > 0 && `owes ${pending_handlers.join(', ')}`,
    mode !== 'enforce' && mode && `${mode} mode`,
    ...flags.map((flag) => FLAG_NOTES[flag]),
  ];
  return notes.filter(Boolean).join('; ');
}

export const PLAN_SECTIONS: readonly (readonly [kind: PlanEntry['kind'], title: string])[] = [
  ['change', 'Changes'],
  ['handler', 'Handlers that would run'],
  ['secret', 'Secrets that hosts would newly receive'],
  ['failure', 'Failures'],
  ['unpredicted', 'Tasks that could not be predicted'],
  ['unasked', 'Hosts that could not be predicted'],
];
