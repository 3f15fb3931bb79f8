import { limitItems, limitNesting } from '../python/limits.ts';
import { str } from '../python/repr.ts';
import { Range } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { defined } from '../values/absence.ts';
import { isPartial } from '../values/lazy.ts';
import { isPlain, isSettled } from '../values/settled.ts';
import { type Dict, OMIT, PyObject, Tuple, tuple, Undefined, type Value } from '../values/value.ts';

/** What `a if b` gives when `b` is false: it is not defined, yet it is empty text, false, and nothing to loop over. */
class Blank extends PyObject {
  readonly typeName: string = 'Undefined';

  repr(): string {
    return 'Undefined';
  }

  override str(): string {
    return '';
  }

  override truthy(): boolean {
    return false;
  }

  override items(): readonly Value[] {
    return [];
  }
}

export const BLANK: PyObject = new Blank();

/** Gives text to show in an Undefined's place. */
export type Placeholder = (missing: Undefined) => string;

function finalObject(value: PyObject, placeholder: Placeholder | undefined): Value {
  if (value instanceof Undefined && placeholder) return placeholder(value);
  if (!defined(value).call) return value === BLANK ? '' : value;
  throw new TowlineError(`${value.repr()} is a function, not data`, {
    hint: "Call it with (), or if you mean a dict's key, write ['key'] in place of .key.",
  });
}

/**
 * A range is printed as it is, and a lookup is given ranges, tuples and omitted items as they are. A loop reads no
 * more of a partial dict than its task does.
 */
export type Use = 'storing' | 'looping' | 'printing' | 'lookup';

/** Plain data: every member read, tuples and ranges made lists, and omitted members dropped. It may be shared. */
export function finalize(root: Value, placeholder?: Placeholder, use: Use = 'storing'): Value {
  if (typeof root !== 'object' || root === null || isSettled(root)) return root;
  let count = 0;
  const visit = (value: Value, depth: number): Value => {
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof Range ? use === 'printing' || use === 'lookup' : use === 'printing' && value === BLANK)
      return value;
    if (value instanceof PyObject) return finalObject(value, placeholder);
    if (depth > 0 && ((use === 'looping' && isPartial(value)) || isPlain(value))) return value;
    limitNesting(depth);
    count += value instanceof Map ? value.size : value.length;
    limitItems(count);
    if (Array.isArray(value)) {
      const items = value.map((item) => visit(item, depth + 1)).filter((item) => item !== OMIT || use === 'lookup');
      return use === 'lookup' && value instanceof Tuple ? tuple(items) : items;
    }
    const result: Dict = new Map();
    for (const [key, member] of value)
      if (member !== OMIT || use === 'lookup') result.set(key, visit(member, depth + 1));
    return result;
  };
  return visit(root, 0);
}

/** What a value prints as among other text. */
export function printed(value: Value, placeholder: Placeholder | undefined): string {
  if (typeof value === 'string') return value;
  if (value === OMIT) return '';
  return str(finalize(value, placeholder, 'printing'));
}
