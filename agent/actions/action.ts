import type { Task } from '#shared/playbook/model.ts';
import type { PlainRecord } from '#shared/values/plain.ts';
import type { Dict, RawDict } from '#shared/values/value.ts';
import type { Evaluation } from '../executor/evaluation.ts';
import type { Run } from '../executor/state.ts';
import type { Become } from '../module/invocation.ts';
import type { Args, Params, Spec } from '../module/params.ts';

/** Variables that a task gives its host, by the rung they land on. */
export interface Gains {
  readonly set?: RawDict | undefined;
  readonly included?: RawDict | undefined;
  /** By their names as variables: `ansible_hostname`, `packages`. */
  readonly facts?: RawDict | undefined;
}

interface Effect {
  readonly result: PlainRecord;
  /** The result is printed even without `-v`. */
  readonly shown?: boolean;
  readonly gains?: Gains;
}

export interface ActionContext {
  readonly run: Run;
  readonly task: Task;
  readonly host: string;
  readonly evaluation: Evaluation;
  /** Every evaluated argument, those that the spec does not name too. */
  readonly given: Dict;
  /** The task's `environment`. */
  readonly environment: Readonly<Record<string, string>>;
  /** Whom the task runs as, if that is set. */
  readonly become: Become | undefined;
  readonly signal: AbortSignal | undefined;
}

/** A task that works on the run itself, not on the host. The executor does it in its own process. */
export interface Action<P extends Params = Params> extends Spec<P> {
  /** It takes any other keys too, as `set_fact` does. */
  readonly open?: boolean;
  /** Parameters that it reads as written, from `task.args`. */
  readonly unevaluated?: readonly string[];
  /** It runs once for all of the play's hosts. */
  readonly once?: boolean;
  /** It reads the host, so it needs the connection that a module needs. */
  readonly connects?: boolean;
  perform(args: Args<P>, context: ActionContext): Effect | Promise<Effect>;
}

export function defineAction<P extends Params>(action: Action<P>): Action<P> {
  return action;
}
