import type { Outcome, Status } from '#shared/events/events.ts';
import { str } from '#shared/python/repr.ts';
import { TowlineError, Unsupported } from '#shared/source/error.ts';
import { explainError } from '#shared/source/explanation.ts';
import { UndefinedError, WithheldError } from '#shared/templating/templar.ts';
import { conceal } from '#shared/text/conceal.ts';
import type { Dict } from '#shared/values/value.ts';
import { type Attempt, holds } from './attempt.ts';
import type { Evaluation } from './evaluation.ts';
import type { Assignment } from './perform.ts';

const STATUSES: readonly Status[] = ['unreachable', 'failed', 'skipped', 'changed'];

/** A failure that the playbook may not ignore or rescue, or its host would seem converged when it is not. */
export function isRefusal({ error }: Attempt): boolean {
  return error instanceof Unsupported || error instanceof WithheldError;
}

function failureOf({ result, error }: Attempt, { task }: Assignment): TowlineError {
  const reason = result.get('failed_when_result') === true ? "'failed_when' is true" : 'the task failed';
  return error ?? new TowlineError(str(result.get('msg') || reason), { at: task.at });
}

/** What may be told of a failure when its task is secret. */
function publicErrorOf(failure: TowlineError, result: Dict, { secrecy }: Evaluation, root: string): string {
  // These name variables and features, and quote no value but a key or path.
  if (failure instanceof UndefinedError || failure instanceof WithheldError)
    return conceal(explainError(failure, { root }), secrecy.read ?? []);
  const rc = typeof result.get('rc') === 'bigint' ? ` with exit code ${result.get('rc')}` : '';
  return explainError(new TowlineError(`the task failed${rc}, and its output is hidden`, { at: failure.at }), { root });
}

/** `began` is by `process.uptime()`, a clock that, unlike `performance`, has nothing to load. */
export function outcomeOf(assignment: Assignment, done: Attempt, evaluation: Evaluation, began: number): Outcome {
  const { batch, label, host } = assignment;
  const { sources, scopes } = batch.run;
  const { result } = done;
  const status = STATUSES.find((key) => holds(result, key)) ?? 'ok';
  const failure = status === 'failed' || status === 'unreachable' ? failureOf(done, assignment) : undefined;
  const noLog = evaluation.flagOr('no_log', true) ?? scopes.config.flag('DEFAULT_NO_LOG');
  const excuse = status === 'failed' ? 'ignore_errors' : 'ignore_unreachable';
  return {
    host,
    task: label,
    status,
    result,
    diffs: done.diffs ?? [],
    ignored: failure !== undefined && !isRefusal(done) && evaluation.flagOr(excuse, false) === true,
    error: failure && explainError(failure, sources),
    publicError: failure && publicErrorOf(failure, result, evaluation, sources.root),
    shown: done.shown === true,
    noLog,
    secret: evaluation.secrecy.secret,
    held: done.held,
    bridged: done.bridged,
    delegate: done.delegate,
    milliseconds: (process.uptime() - began) * 1000,
  };
}
