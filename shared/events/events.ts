import type { Position } from '../source/position.ts';
import type { Dict, Value } from '../values/value.ts';

/** In the order that Ansible prints them, which is also how the server stores them. */
export const RECAP_KEYS = ['ok', 'changed', 'unreachable', 'failed', 'skipped', 'rescued', 'ignored'] as const;

export type Recap = Record<(typeof RECAP_KEYS)[number], number>;

export function recapFrom(counts: readonly number[]): Recap {
  return Object.fromEntries(RECAP_KEYS.map((key, index) => [key, counts[index] ?? 0])) as Recap;
}

export const NO_RECAP: Readonly<Recap> = recapFrom([]);

export interface TaskLabel {
  /** The same for this task in every run of one revision. */
  readonly id: string;
  /** As shown in the header, with its role. */
  readonly name: string;
  /** The name before evaluation, if evaluating it read a secret. */
  readonly written?: string | undefined;
  /** The module's short name. */
  readonly action: string;
  readonly at: Position | undefined;
  readonly handler: boolean;
}

/** One before-and-after pair. */
export interface Diff {
  readonly beforeHeader?: string;
  readonly afterHeader?: string;
  readonly before?: string;
  readonly after?: string;
  /** Shown as it is, in place of a comparison: a tool's own output, or why there is no diff. */
  readonly prepared?: string;
  /** From a file that is not world-readable, before or after. A report never carries such a diff. */
  readonly restricted?: boolean;
}

export type Status = 'ok' | 'changed' | 'skipped' | 'failed' | 'unreachable';

/** What one task, or one item of its loop, came to on one host. */
export interface Outcome {
  readonly host: string;
  readonly task: TaskLabel;
  readonly status: Status;
  readonly result: Dict;
  readonly diffs: readonly Diff[];
  /** A failure that `ignore_errors` covers. */
  readonly ignored: boolean;
  /** The failure with its file, line and hint. */
  readonly error?: string | undefined;
  /** What may be told of that failure when the task is secret. */
  readonly publicError?: string | undefined;
  /** The result is meant to be read, as debug's is. */
  readonly shown: boolean;
  readonly noLog: boolean;
  /** The task read a secret. */
  readonly secret: boolean;
  /** Why an agent did not run a task that is written to run once. */
  readonly held?: string | undefined;
  /** It ran through the host's own ansible-core. */
  readonly bridged?: boolean | undefined;
  readonly delegate?: string | undefined;
  readonly milliseconds: number;
}

/** The one stream that console output, logs and reports read. */
export type RunEvent =
  | {
      readonly type: 'play';
      readonly name: string;
      /** The name before evaluation, if evaluating it read a secret. */
      readonly written?: string | undefined;
      readonly hosts: readonly string[];
    }
  | { readonly type: 'no-hosts'; readonly why: 'matched' | 'remaining' }
  | { readonly type: 'task'; readonly task: TaskLabel }
  | ({ readonly type: 'item'; readonly label: Value } & Outcome)
  | ({ readonly type: 'result'; readonly looped: boolean } & Outcome)
  | { readonly type: 'retry'; readonly host: string; readonly task: TaskLabel; readonly left: number }
  | {
      readonly type: 'included';
      readonly what: string;
      readonly hosts: readonly string[];
      readonly label?: Value | undefined;
      readonly secret?: boolean;
      readonly noLog?: boolean;
    }
  | { readonly type: 'notified'; readonly host: string; readonly task: TaskLabel; readonly topics: readonly string[] }
  | {
      readonly type: 'warning';
      readonly message: string;
      readonly at?: Position | undefined;
      readonly secret?: boolean;
    }
  | { readonly type: 'recap'; readonly hosts: ReadonlyMap<string, Recap>; readonly stats: Dict };

export type Listener = (event: RunEvent) => void;
