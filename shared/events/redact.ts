import { dict } from '../values/plain.ts';
import type { Outcome, RunEvent, TaskLabel } from './events.ts';

/**
 * Who reads an event. At the `console` sits someone who holds the vault password, and sees what Ansible shows.
 * A `record` (a log or a report) is kept, and is read by others.
 */
type Audience = 'console' | 'record';

const NO_LOG = "the output has been hidden due to the fact that 'no_log: true' was specified for this result";
const SECRET = 'the output is hidden because this task read a secret';

function publicLabel(task: TaskLabel): TaskLabel {
  return task.written === undefined ? task : { ...task, name: task.written };
}

function hide<T extends Outcome>(outcome: T, why: string): T {
  const { result, error, publicError, task } = outcome;
  return {
    ...outcome,
    result: dict({ censored: why, changed: result.get('changed'), attempts: result.get('attempts') }),
    diffs: [],
    shown: false,
    error: error && (publicError ?? `${task.name} failed, and ${why}`),
  };
}

/** The one place where secrets leave the event stream. Nothing may show or store an event that has not passed it. */
export function redact(event: RunEvent, audience: Audience): RunEvent {
  const record = audience === 'record';
  switch (event.type) {
    case 'item':
    case 'result': {
      const named = record ? { ...event, task: publicLabel(event.task) } : event;
      if (!event.noLog && !(record && event.secret)) {
        return record ? { ...named, diffs: event.diffs.filter((diff) => !diff.restricted) } : event;
      }
      const hidden = hide(named, event.noLog ? NO_LOG : SECRET);
      if (hidden.type === 'result') return hidden;
      return { ...hidden, label: event.noLog ? '(censored due to no_log)' : '(secret)' };
    }
    case 'task':
    case 'retry':
    case 'notified':
      return record ? { ...event, task: publicLabel(event.task) } : event;
    case 'play':
      return record && event.written !== undefined ? { ...event, name: event.written } : event;
    case 'included':
      if (record && event.secret) return { type: 'included', what: '(secret)', hosts: event.hosts };
      return event.noLog && event.label !== undefined ? { ...event, label: '(censored due to no_log)' } : event;
    case 'warning':
      return record && event.secret
        ? { ...event, message: 'a warning is hidden because its task read a secret' }
        : event;
    default:
      return event;
  }
}
