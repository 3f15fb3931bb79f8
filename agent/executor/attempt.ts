import { setTimeout as sleep } from 'node:timers/promises';
import { itemsAt, type Written } from '#shared/playbook/keywords.ts';
import { builtinName, type Task } from '#shared/playbook/model.ts';
import { truthy } from '#shared/python/types.ts';
import { asTowlineError, type TowlineError } from '#shared/source/error.ts';
import { WithheldError } from '#shared/templating/templar.ts';
import { dict } from '#shared/values/plain.ts';
import { type Dict, type Raw, type RawDict, sourceOf, Template, type Withheld } from '#shared/values/value.ts';
import { Failure } from '../module/module.ts';
import type { Evaluation } from './evaluation.ts';
import { type Assignment, type Performance, prepare, runsElsewhere, topicsOf } from './perform.ts';
import { Unreachable } from './stage.ts';

/** A task, or one item of its loop, judged by its own conditions. */
export interface Attempt extends Performance {
  readonly error?: TowlineError | undefined;
  /** What it notifies, if it changed something. */
  readonly topics?: readonly string[];
}

export function holds(result: Dict, key: string): boolean {
  const value = result.get(key);
  return value !== undefined && truthy(value);
}

export function skippedBy({ raw }: Written): Attempt {
  const condition = sourceOf(raw) ?? false;
  return {
    result: dict({
      changed: false,
      skipped: true,
      skip_reason: 'Conditional result was False',
      false_condition: condition,
    }),
  };
}

function heldBack(task: Task, withheld: Withheld, held: string): Attempt {
  const names = builtinName(task.action) === 'set_fact' ? [...task.args.keys()] : [];
  const gains = { set: new Map(names.map((name) => [name, withheld])) };
  return { result: dict({ changed: false, skipped: true, skip_reason: held }), held, gains, elsewhere: withheld };
}

/** An error as a task's result. A host that waits for a peer has not failed, so that one ends the run. */
export function failedBy(thrown: unknown, { task, batch }: Assignment): Attempt {
  const error = asTowlineError(thrown);
  if (error instanceof WithheldError && error.withheld.waitingFor !== undefined) throw error;
  const held = error instanceof WithheldError ? batch.run.safeguards?.excuseWithheld() : undefined;
  if (held) return heldBack(task, (error as WithheldError).withheld, held);
  error.at ??= task.at;
  if (error instanceof Unreachable)
    return { error, result: dict({ changed: false, unreachable: true, msg: error.message }) };
  const more = error instanceof Failure ? error.result : {};
  const own = dict({ failed: true, msg: `Task failed: ${error.message}`, changed: false });
  return { error, result: new Map([...own, ...(more instanceof Map ? more : dict(more))]) };
}

/** What a task's own conditions see of it: its result under the `register` name, and the variables it set. */
export function ownVariables({ task }: Assignment, { result, gains }: Performance): RawDict {
  const variables: RawDict = new Map([...(gains?.facts ?? []), ...(gains?.included ?? []), ...(gains?.set ?? [])]);
  const register = task.keywords.get('register');
  return typeof register === 'string' ? variables.set(register, result) : variables;
}

const VERDICTS = [
  { keyword: 'changed_when', key: 'changed' },
  { keyword: 'failed_when', key: 'failed' },
];

/** Applies `changed_when` and `failed_when`. A condition that cannot be evaluated fails the task, and keeps its result. */
function judge(assignment: Assignment, evaluation: Evaluation, done: Performance): TowlineError | undefined {
  const { result } = done;
  if (!result.has('failed')) result.set('failed', ![undefined, 0n, '0'].includes(result.get('rc') as bigint));
  if (!result.has('changed')) result.set('changed', false);
  if (holds(result, 'skipped')) return undefined;
  for (const { keyword, key } of VERDICTS) {
    const conditions = itemsAt(assignment.task.keywords, keyword);
    if (conditions.length === 0) continue;
    try {
      const verdict = evaluation.with(ownVariables(assignment, done)).firstFalse(conditions) === undefined;
      result.set(key, verdict);
      if (key === 'failed') result.set('failed_when_result', verdict);
    } catch (thrown) {
      const { error } = failedBy(thrown, assignment);
      result.set('failed', true).set(`${keyword}_result`, error?.message ?? '');
      return error;
    }
  }
  return undefined;
}

async function repeat(assignment: Assignment, evaluation: Evaluation): Promise<Attempt> {
  const { batch, task, label, host } = assignment;
  const perform = prepare(assignment, evaluation);
  const until = itemsAt(task.keywords, 'until');
  const retries = Math.max(0, evaluation.number('retries') ?? (until.length > 0 ? 3 : 0));
  for (let attempts = 1; ; attempts++) {
    const done = await perform();
    const { result } = done;
    if (done.held !== undefined || done.elsewhere !== undefined) return done;
    if (retries > 0) result.set('attempts', BigInt(Math.min(attempts, retries)));
    const error = judge(assignment, evaluation, done);
    const satisfied = (): boolean =>
      until.length > 0 ? !evaluation.with(ownVariables(assignment, done)).firstFalse(until) : !holds(result, 'failed');
    if (retries === 0 || satisfied()) {
      if (retries > 0) result.set('attempts', BigInt(attempts));
      return error || holds(result, 'changed')
        ? { ...done, error, topics: holds(result, 'changed') ? topicsOf(evaluation) : [] }
        : done;
    }
    // Running out of retries is a failure, unless `failed_when` has said otherwise.
    if (attempts > retries)
      return { ...done, error, result: result.set('failed', result.get('failed_when_result') ?? true) };
    batch.run.emit({ type: 'retry', host, task: label, left: retries + 1 - attempts });
    const delay = evaluation.number('delay') ?? 5;
    await sleep((delay < 0 ? 1 : delay) * 1000);
  }
}

const DELEGATE_VARIABLES = new Template(
  '{{ {ansible_delegated_host: hostvars[ansible_delegated_host] | default({})} }}',
);

function withDelegate(evaluation: Evaluation): Evaluation {
  const delegate = evaluation.text('delegate_to');
  if (!delegate) return evaluation;
  return evaluation.with(
    new Map<string, Raw>([
      ['ansible_delegated_host', delegate],
      ['ansible_delegated_vars', DELEGATE_VARIABLES],
    ]),
  );
}

/** A task that another host runs. Its `when` may need what only that host has, and so cannot fail here. */
export function leftToAnother({ batch, task, host }: Assignment, evaluation: Evaluation): Attempt | undefined {
  const elsewhere = batch.run.stage.elsewhere?.(task, host, batch.all);
  if (elsewhere === undefined) return undefined;
  try {
    const unmet = evaluation.unmet();
    // A condition that picks a host says nothing of what the other host's result is.
    if (unmet && !sourceOf(unmet.raw)?.includes('inventory_hostname')) return skippedBy(unmet);
  } catch (error) {
    asTowlineError(error);
  }
  return runsElsewhere(elsewhere);
}

/** Runs a task once, or once for an item: `when`, the call, and `until`. */
export async function attempt(assignment: Assignment, evaluation: Evaluation): Promise<Attempt> {
  try {
    const unmet = evaluation.unmet();
    return unmet ? skippedBy(unmet) : await repeat(assignment, withDelegate(evaluation));
  } catch (error) {
    return failedBy(error, assignment);
  }
}
