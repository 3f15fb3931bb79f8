import type { Diff } from '#shared/events/events.ts';
import type { ModuleFolders } from '#shared/playbook/own-modules.ts';
import type { Dict } from '#shared/values/value.ts';
import type { Change } from './change.ts';
import type { Cause, TaskContext } from './module.ts';

export interface Become {
  readonly user: string;
  readonly method: string;
  readonly flags?: string | undefined;
  readonly password?: string | undefined;
}

/** A change without its content. */
export interface ChangeNote {
  readonly kind: Change['kind'];
  readonly path?: string;
}

/** Lets the executor journal, undo and watch. It hears of real changes only, never of check mode's. */
export interface ChangeObserver {
  /** Awaited before the change is made. */
  before(change: ChangeNote): Promise<void>;
  after(change: ChangeNote): Promise<void>;
  /** An absolute path, spelt as the task does, that it keeps in a given state, whether or not it had to change. */
  manages(path: string): void;
}

/** One call of one module, with its arguments evaluated. */
export interface Invocation extends Cause {
  /** The full name of a native module, or the name as written of any other. */
  readonly module: string;
  /** Where a module that is not native may be. */
  readonly foreign?: ModuleFolders & {
    /** Each is named `ansible_collections`. */
    readonly collections: readonly string[];
    /** `python_modules` in towline.yml. */
    readonly python: boolean;
  };
  /** A task's bare text is under `_raw_params`. */
  readonly args: Dict;
  /** What relative paths start from: the playbook's folder. */
  readonly folder?: string | undefined;
  /** The task has `no_log`, or its arguments read a secret. */
  readonly secret?: boolean | undefined;
  readonly check: boolean;
  readonly diff: boolean;
  /** The task's `environment`. */
  readonly environment: Readonly<Record<string, string>>;
  readonly become?: Become | undefined;
  /** `async` and `poll`, in seconds. */
  readonly background?: { readonly limit: number; readonly poll: number } | undefined;
  /** Aborted at the task's `timeout`. */
  readonly signal?: AbortSignal | undefined;
  readonly task: TaskContext;
  readonly observer: ChangeObserver;
}

export interface Completion {
  /** Always has `changed`; has `failed` and `msg` if the module failed. */
  readonly result: Dict;
  readonly diffs: readonly Diff[];
  readonly bridged?: boolean;
}
