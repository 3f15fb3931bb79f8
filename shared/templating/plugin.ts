import type { Signature } from '../python/signature.ts';
import type { Position } from '../source/position.ts';
import { shortName, withoutBuiltin } from '../text/short-name.ts';
import type { Dict, Raw, Value } from '../values/value.ts';
import type { Templar } from './templar.ts';

/** One use of a filter or test. */
export interface Call {
  readonly templar: Templar;
  readonly at: Position | undefined;
  /** The input as the project has it, if the expression only names it. */
  readonly written?: Raw | undefined;
  /** What `'*'` took. */
  readonly rest: readonly Value[];
  /** What `'**'` took. */
  readonly keywords: Dict;
}

/**
 * A filter or a test. It never changes its arguments, which may be stored variables. Their members may be Undefined:
 * all of `shared/python` throws an UndefinedError on one, and the filter's result is then that Undefined.
 */
export interface Plugin {
  /** The parameters after the input. */
  readonly signature: Signature;
  /** Without this, an Undefined input or argument is the result, and `run` is not called. */
  readonly acceptsUndefined?: boolean;
  run(call: Call, input: Value, ...named: Value[]): Value;
}

/** Plugins by name: a short one for `ansible.builtin`, a full one such as `ansible.utils.ipaddr` for the others. */
export type Registry<T> = Readonly<Record<string, T>>;

/** `plugin(['width?'], (text, width = 80n) => ...)` */
export function plugin(signature: Signature, run: (input: Value, ...named: Value[]) => Value): Plugin {
  return { signature, run: (_call, input, ...named) => run(input, ...named) };
}

/** For one that needs the Templar, `'*'` or `'**'`: `callPlugin(['*'], ({ rest }, list) => ...)` */
export function callPlugin(signature: Signature, run: Plugin['run']): Plugin {
  return { signature, run };
}

export function acceptingUndefined(definition: Plugin): Plugin {
  return { ...definition, acceptsUndefined: true };
}

/** The Templar deals with `wantlist` and `errors`, and joins the result for `lookup()`. */
export interface Lookup {
  /** Without this, terms and options arrive finalized, and an Undefined among them is the result. */
  readonly acceptsUndefined?: boolean;
  run(terms: Value[], options: Dict, templar: Templar): Value[];
}

/** Finds plugins by their short names or with their collection's prefix. A later registry overrides an earlier one. */
export class Catalogue<T> {
  private readonly byName = new Map<string, T>();

  constructor(...registries: Registry<T>[]) {
    for (const registry of registries) {
      for (const [name, entry] of Object.entries(registry)) {
        const short = shortName(name);
        if (!this.byName.has(short)) this.byName.set(short, entry);
        this.byName.set(name, entry);
      }
    }
  }

  find(name: string): T | undefined {
    return this.byName.get(name) ?? this.byName.get(withoutBuiltin(name));
  }

  names(): Iterable<string> {
    return this.byName.keys();
  }
}
