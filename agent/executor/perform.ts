import { resolve } from 'node:path';
import type { Diff, TaskLabel } from '#shared/events/events.ts';
import { asList } from '#shared/playbook/keywords.ts';
import type { Task } from '#shared/playbook/model.ts';
import { str } from '#shared/python/repr.ts';
import { dict } from '#shared/values/plain.ts';
import { type Dict, isDict, OMIT, type Raw } from '#shared/values/value.ts';
import type { Action, ActionContext, Gains } from '../actions/action.ts';
import { readArguments } from '../module/arguments.ts';
import type { ChangeObserver } from '../module/invocation.ts';
import { type Cause, Failure } from '../module/module.ts';
import { readCall, readEnvironment } from './call.ts';
import type { Evaluation } from './evaluation.ts';
import type { Growth } from './growth.ts';
import { readIdentity } from './identity.ts';
import type { Undertaking } from './stage.ts';
import type { PlayRun, Run } from './state.ts';
import { taskContext } from './task-context.ts';

/** One task on one host. */
export interface Assignment extends Cause {
  readonly batch: PlayRun;
  readonly task: Task;
  readonly label: TaskLabel;
  readonly host: string;
  readonly growth?: Growth | undefined;
}

/** What one call of a module or action came to, before the task's own conditions judge it. */
export interface Performance {
  readonly result: Dict;
  readonly args?: Dict;
  readonly diffs?: readonly Diff[];
  readonly shown?: boolean | undefined;
  readonly gains?: Gains | undefined;
  readonly bridged?: boolean | undefined;
  readonly held?: string | undefined;
  readonly delegate?: string | undefined;
  /** What to register, when another host runs the task. */
  readonly elsewhere?: Raw | undefined;
}

/** The `notify` of the task, or of the nearest block that has one. */
export function topicsOf(evaluation: Evaluation): string[] {
  const topics = asList(evaluation.value('notify')).flat();
  return topics.filter((topic) => topic !== null && topic !== OMIT && topic !== '').map(str);
}

function withTimeout<T>(seconds: number, work: (signal?: AbortSignal) => Promise<T>): Promise<T> {
  return seconds > 0 ? abortedAfter(seconds, work) : work();
}

async function abortedAfter<T>(seconds: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const signal = AbortSignal.timeout(seconds * 1000);
  const outcome = await work(signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (!signal.aborted) return outcome as T;
  throw new Failure(`Timed out after ${seconds} second(s).`, { timedout: { period: seconds } });
}

async function performAction(action: Action, context: ActionContext): Promise<Performance> {
  const named = (key: unknown): boolean =>
    Object.entries(action.params).some(([name, { aliases }]) => key === name || aliases?.includes(String(key)));
  const given = action.open ? new Map([...context.given].filter(([key]) => named(key))) : context.given;
  const { result, ...rest } = await action.perform(readArguments(action, given, context.run.environment), context);
  return { result: dict(result), ...rest };
}

/** Facts are read lazily, but must be those of the moment when they were gathered. */
function observer(
  run: Run,
  undertaking: () => Undertaking,
  paths: Record<'kept' | 'written', string[]>,
): ChangeObserver {
  const guard = run.safeguards?.observe(undertaking());
  return {
    async before(change) {
      for (const gathering of run.unsettled.splice(0)) await gathering.settle();
      await guard?.before(change);
    },
    async after(change) {
      if (change.kind === 'write' && change.path) paths.written.push(change.path);
      await guard?.after(change);
    },
    manages(path) {
      if (!guard) return;
      const kept = resolve(path);
      paths.kept.push(kept);
      guard.manages(kept);
    },
  };
}

function skipped(reason: string): Dict {
  return dict({ changed: false, skipped: true, skip_reason: reason });
}

export function runsElsewhere(elsewhere: Raw): Performance {
  return { result: skipped('Another host runs this task'), elsewhere };
}

/** Evaluates a task's arguments and keywords once. What it gives back makes the call, and may be repeated by `until`. */
export function prepare(
  { batch, task, label, host, growth, restoring }: Assignment,
  evaluation: Evaluation,
): () => Promise<Performance> {
  const { run } = batch;
  const { config } = run.scopes;
  const { module, action, foreign, args } = readCall(run, task, evaluation, growth);
  const { become, delegate, connection, remoteUser } = readIdentity(run, evaluation, host);
  const internal = action !== undefined && !action.connects;
  const runOnce = evaluation.flag('run_once') ?? false;
  const admission = run.stage.admit({
    task,
    host,
    module,
    args,
    internal,
    delegate,
    connection,
    remoteUser,
    runOnce,
    playHosts: batch.all,
  });
  const { elsewhere } = admission;
  if (elsewhere !== undefined) return async () => runsElsewhere(elsewhere);

  const environment = internal ? {} : readEnvironment(evaluation, action !== undefined);
  const timeout = evaluation.number('timeout') ?? config.number('TASK_TIMEOUT');
  const user = become?.user ?? admission.user;
  const runsAs = become ?? (user === undefined ? undefined : { user, method: 'sudo' });
  if (action) {
    const context = { run, task, host, evaluation, given: args, environment, become: runsAs };
    return async () => ({
      ...(await withTimeout(timeout, (signal) => performAction(action, { ...context, signal }))),
      args,
      delegate,
    });
  }

  const check = evaluation.flag('check_mode') ?? run.options.check;
  const undertaking = (): Undertaking => ({
    play: batch.play,
    playIndex: batch.index,
    task,
    label,
    module,
    args,
    check,
    environment,
    user,
    topics: topicsOf(evaluation),
    throttle: evaluation.number('throttle') ?? 0,
    serial: batch.serial,
  });
  const held = run.safeguards?.hold(undertaking());
  if (typeof held === 'string') return async () => ({ result: skipped(held), held });
  if (held) return async () => ({ result: new Map(held) });

  const limit = evaluation.number('async') ?? 0;
  const noLog = evaluation.flag('no_log') ?? config.flag('DEFAULT_NO_LOG');
  const paths = { kept: [], written: [] };
  const invocation = {
    module,
    foreign,
    folder: batch.play.folder,
    args,
    secret: noLog || evaluation.secrecy.secret,
    check,
    diff: evaluation.flag('diff') ?? run.options.diff,
    environment,
    become: runsAs,
    background:
      limit > 0 ? { limit, poll: evaluation.number('poll') ?? config.number('DEFAULT_POLL_INTERVAL') } : undefined,
    restoring,
    task: taskContext(run, task, evaluation),
    observer: observer(run, undertaking, paths),
  };
  return async () => {
    const completion = await withTimeout(timeout, (signal) => run.modules.run(invocation, signal));
    const { result, bridged } = completion;
    const facts = result.get('ansible_facts');
    const secret = noLog || evaluation.secrecy.secret;
    const restricted = run.safeguards?.touchedSecret({ module, secret, ...paths });
    const diffs = restricted ? completion.diffs.map((diff) => ({ ...diff, restricted })) : completion.diffs;
    return { result, diffs, bridged, gains: isDict(facts) ? { facts } : undefined, delegate };
  };
}
