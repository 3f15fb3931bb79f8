import { TowlineError } from '../source/error.ts';
import { didYouMean } from '../text/nearest.ts';
import { type Dict, PyObject, type Value } from '../values/value.ts';

/**
 * A function's parameters under their Python names: `['old', 'new', 'count?']`. One that ends in `?` may be left out,
 * and then arrives as `undefined`, so a JavaScript default applies. At the end, `'*'` takes any further positional
 * arguments and `'**'` any further keywords.
 */
export type Signature = readonly string[];

export interface Bound {
  /** One for each named parameter. */
  readonly named: readonly Value[];
  readonly rest: readonly Value[];
  readonly keywords: Dict;
}

/** Shared by every call that has none, so never to be changed. */
export const NO_KEYWORDS: Dict = new Map();
const NO_ARGUMENTS: readonly Value[] = [];

/** Matches a call's arguments to parameters, as Python does. */
export function bind(callee: string, signature: Signature, args: readonly Value[], keywords: Dict): Bound {
  let count = signature.length;
  while (signature[count - 1]?.startsWith('*')) count--;
  if (args.length > count && signature[count] !== '*') {
    throw new TowlineError(`${callee} takes at most ${count} argument${count === 1 ? '' : 's'}, not ${args.length}`);
  }
  const named = args.slice(0, count);
  const others: Dict = keywords.size > 0 ? new Map() : NO_KEYWORDS;
  if (keywords.size > 0) {
    const names = signature.slice(0, count).map((name) => name.replace('?', ''));
    for (const [key, value] of keywords) {
      const index = names.indexOf(String(key));
      if (index >= 0 && index < args.length) throw new TowlineError(`${callee} got '${key}' twice`);
      if (index >= 0) named[index] = value;
      else if (signature.at(-1) === '**') others.set(key, value);
      else throw new TowlineError(`${callee} has no argument '${key}'`, { hint: didYouMean(String(key), names) });
    }
  }
  for (let index = args.length; index < count; index++) {
    const name = signature[index] as string;
    if (named[index] === undefined && !name.endsWith('?')) throw new TowlineError(`${callee} needs '${name}'`);
  }
  return { named, rest: args.length > count ? args.slice(count) : NO_ARGUMENTS, keywords: others };
}

/** A function or bound method that a template can call. */
export class PyFunction extends PyObject {
  readonly name: string;
  private readonly signature: Signature;
  private readonly run: (bound: Bound) => Value;
  readonly typeName: string = 'builtin_function_or_method';

  constructor(name: string, signature: Signature, run: (bound: Bound) => Value) {
    super();
    this.name = name;
    this.signature = signature;
    this.run = run;
  }

  repr(): string {
    return `<built-in method ${this.name}>`;
  }

  override call(args: readonly Value[], keywords: Dict): Value {
    return this.run(bind(`${this.name}()`, this.signature, args, keywords));
  }
}
