import { TowlineError } from '../source/error.ts';
import { defined } from '../values/absence.ts';
import { type Dict, isScalar, PyObject, Tuple, tuple, type Value } from '../values/value.ts';
import { equals, expectKey, isHashable, keyIn } from './compare.ts';
import { limitItems } from './limits.ts';
import { expectIndex, expectString, Range, typeName } from './types.ts';

/** A string indexed by code point, as Python's are. Most strings need no splitting for that. */
export function characters(text: string): string | string[] {
  return /[\ud800-\udbff]/.test(text) ? [...text] : text;
}

export function isIterable(value: Value): boolean {
  if (value instanceof PyObject) return value.items !== undefined;
  return typeof value === 'string' || (typeof value === 'object' && value !== null);
}

/** What a Python `for` visits: a string's characters, a dict's keys, a list itself. */
export function iterate(value: Value): readonly Value[] {
  if (Array.isArray(value)) return value;
  if (typeof value === 'string') return [...value];
  if (value instanceof Map) return [...value.keys()];
  if (value instanceof PyObject && value.items) return value.items();
  throw new TowlineError(`${typeName(defined(value))} is not iterable`);
}

/** Python's `len`. */
export function length(value: Value): number {
  if (typeof value === 'string') return characters(value).length;
  if (value instanceof Map) return value.size;
  if (!isIterable(value)) throw new TowlineError(`${typeName(defined(value))} has no length`);
  return iterate(value).length;
}

/** Python's `item in container`. */
export function contains(container: Value, item: Value): boolean {
  if (typeof container === 'string') return container.includes(expectString(item, 'what is sought in a string'));
  if (!(container instanceof Map)) return iterate(container).some((other) => equals(other, item));
  if (!isScalar(defined(item)) && isHashable(item)) return false;
  return container.has(keyIn(container, expectKey(item)));
}

/** Exactly `count` items, as in `a, b = value`. */
export function unpack(value: Value, count: number): readonly Value[] {
  const items = iterate(value);
  if (items.length !== count) throw new TowlineError(`expected ${count} values to unpack, but got ${items.length}`);
  return items;
}

/** A dict's keys and values, as tuples. */
export function pairs(dict: Dict): Tuple[] {
  return Array.from(dict, tuple);
}

/** Python's `dict.update`: from a dict, or from pairs. */
export function update(target: Dict, source: Value): Dict {
  const entries = source instanceof Map ? source : iterate(source).map((pair) => unpack(pair, 2));
  for (const [key = null, value = null] of entries) target.set(keyIn(target, expectKey(key)), value);
  return target;
}

export function range(start: bigint, stop: bigint, step: bigint): Range {
  if (step === 0n) throw new TowlineError("a range's step cannot be zero");
  limitItems(Number((stop - start) / step));
  const result = new Range();
  result.bounds = [start, stop, step];
  for (let item = start; step > 0n ? item < stop : item > stop; item += step) result.push(item);
  return result;
}

/** Python's `sequence[start:stop:step]`. */
export function slice(sequence: string | Value[], start: Value, stop: Value, step: Value): string | Value[] {
  const items = typeof sequence === 'string' ? characters(sequence) : sequence;
  const stride = step === null ? 1 : expectIndex(step, "a slice's step");
  if (stride === 0) throw new TowlineError("a slice's step cannot be zero");
  const [lowest, highest] = stride > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamp = (bound: Value, otherwise: number): number => {
    if (bound === null) return otherwise;
    const index = expectIndex(bound, "a slice's bound");
    return index < 0 ? Math.max(index + items.length, lowest) : Math.min(index, highest);
  };
  const from = clamp(start, stride > 0 ? lowest : highest);
  const to = clamp(stop, stride > 0 ? highest : lowest);
  if (typeof items === 'string' && stride === 1) return items.slice(from, to);
  if (sequence instanceof Range) {
    const [first, , by] = sequence.bounds;
    return range(first + BigInt(from) * by, first + BigInt(to) * by, by * BigInt(stride));
  }
  const picked: Value[] = [];
  for (let index = from; stride > 0 ? index < to : index > to; index += stride) picked.push(items[index] as Value);
  if (typeof sequence === 'string') return picked.join('');
  return sequence instanceof Tuple ? tuple(picked) : picked;
}
