import type { RawDict } from '../values/value.ts';

/** One rung of the precedence ladder. `positionOf(values, name)` gives the file and line of each definition. */
export interface Layer {
  /** As `towline explain` names it, such as `role defaults (nginx)` or `inventory group_vars/web`. */
  readonly name: string;
  readonly values: RawDict;
}

/** A layer as a ladder needs it. Its values may be worked out as they are asked for. */
export interface Rung {
  readonly name: string;
  readonly values: Pick<RawDict, 'get' | 'keys'>;
}
