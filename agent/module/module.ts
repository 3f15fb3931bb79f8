import { TowlineError } from '#shared/source/error.ts';
import type { RenderOptions } from '#shared/templating/setting.ts';
import type { PlainRecord } from '#shared/values/plain.ts';
import type { Dict, Value } from '#shared/values/value.ts';
import type { Host } from '../host/host.ts';
import type { Changes } from './change.ts';
import type { Args, Params, Spec } from './params.ts';

/** Ansible's result keys. `changed` defaults to whether a change was yielded. */
export type Result = PlainRecord;

/** Why a task runs. */
export interface Cause {
  /** It is a handler that runs again, because a failure has had the files that notified it put back. */
  readonly restoring?: boolean | undefined;
}

/** What a module may ask of its task. Each call may cross to the executor's process, so each is asynchronous. */
export interface TaskContext {
  /** Nothing will read or show the result of a success, so keys that are costly to make may be left out. */
  readonly resultUnread?: boolean | undefined;
  /** Seeks a project file or folder as Ansible does, under `files` or `templates` first. Fails if there is none. */
  find(folder: 'files' | 'templates', name: string): Promise<string>;
  render(path: string, options?: RenderOptions): Promise<string>;
  /** The plain content of a project file that is a vault; nothing if it is not one. */
  decrypt(path: string): Promise<Buffer | undefined>;
  /** A variable, evaluated; nothing if it is undefined. */
  variable(name: string): Promise<Value | undefined>;
  /** What later tasks of this play give literally as `parameter` to these modules, so one query can serve them all. */
  upcoming(modules: readonly string[], parameter: string): Promise<string[]>;
  warn(message: string): void;
}

export interface Module<P extends Params = Params> extends Spec<P> {
  /** Its effect cannot be told without doing it, so check mode skips it. */
  readonly unpredictable?: boolean;
  /** For a module that stands for others: which of them runs, and with what. Called before arguments are checked. */
  route?(args: Dict, host: Host, task: TaskContext): Promise<{ readonly module: string; readonly args: Dict }>;
  converge(args: Args<P>, host: Host, task: TaskContext, cause: Cause): Changes<Result | undefined> | Changes;
}

export function defineModule<P extends Params>(module: Module<P>): Module<P> {
  return module;
}

/** A task's failure, with the result keys that go with it. */
export class Failure extends TowlineError {
  readonly result: Result | Dict;

  constructor(message: string, result: Result | Dict = {}) {
    super(message);
    this.result = result;
  }
}

export function fail(message: string, result?: Result): never {
  throw new Failure(message, result);
}
