import type { TaskLabel } from '#shared/events/events.ts';
import { builtinName, type Task } from '#shared/playbook/model.ts';
import { str } from '#shared/python/repr.ts';
import { asTowlineError } from '#shared/source/error.ts';
import { shortName } from '#shared/text/short-name.ts';
import { isScalar, type Raw, sourceOf } from '#shared/values/value.ts';
import type { Evaluation } from './evaluation.ts';
import type { PlayRun } from './state.ts';

/** A name for a header. One that cannot be evaluated stays as written, and fails nothing. */
export function showName(raw: Raw | undefined, evaluation: Evaluation): { name: string; written: string | undefined } {
  if (raw === undefined || isScalar(raw)) return { name: str(raw ?? ''), written: undefined };
  const own = evaluation.discreet();
  const written = sourceOf(raw) ?? '';
  try {
    return { name: str(own.templar.lenient(raw)), written: own.secrecy.secret ? written : undefined };
  } catch (error) {
    asTowlineError(error);
    return { name: written, written: undefined };
  }
}

/** A task's header, from its name if it has one. */
export function titleOf(task: Task, name: string): string {
  const action = sourceOf(task.action) ?? '';
  if (builtinName(action) === 'include_role') {
    return name || `${action} : ${sourceOf(task.args.get('name') ?? task.args.get('role'))}`;
  }
  return task.role ? `${task.role.name} : ${name || action}` : name || action;
}

export function labelOf({ run, index }: PlayRun, task: Task, evaluation: Evaluation): TaskLabel {
  const { name, written } = showName(task.keywords.get('name'), evaluation);
  const { at, handler } = task;
  return {
    id: `${index}/${at ? `${run.sourceFile(at.file).name}:${at.line}:${at.column}` : name}`,
    name: titleOf(task, name).trim(),
    written: written && titleOf(task, written),
    action: shortName(showName(task.action, evaluation).name),
    at,
    handler,
  };
}
