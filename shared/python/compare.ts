import { TowlineError } from '../source/error.ts';
import { defined } from '../values/absence.ts';
import { type Dict, isScalar, PyObject, type Scalar, Tuple, type Value } from '../values/value.ts';
import { limitNesting } from './limits.ts';
import { isList, isNumber, typeName } from './types.ts';

type Numeric = bigint | number | boolean;

/** NaN when either is NaN. JavaScript compares a bigint with a number exactly, as Python does. */
function compareNumbers(a: Numeric, b: Numeric): number {
  return a < b ? -1 : a > b ? 1 : a <= b ? 0 : Number.NaN;
}

/** By code point. JavaScript's own order is by UTF-16 unit, which puts emoji before U+E000. */
function compareStrings(a: string, b: string): number {
  if (a === b) return 0;
  let index = 0;
  while (a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}

function compareObjects(a: Value, b: Value): number | undefined {
  defined(a);
  defined(b);
  const forward = a instanceof PyObject ? a.compare?.(b) : undefined;
  const backward = forward === undefined && b instanceof PyObject ? b.compare?.(a) : undefined;
  return backward === undefined ? forward : -backward;
}

/** Python's `==`. */
export function equals(a: Value, b: Value): boolean {
  return equalsAt(a, b, 0);
}

function equalsAt(a: Value, b: Value, depth: number): boolean {
  if (a instanceof PyObject || b instanceof PyObject) return compareObjects(a, b) === 0 || a === b;
  if (a === b) return true;
  if (isNumber(a)) return isNumber(b) && compareNumbers(a, b) === 0;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  limitNesting(depth);
  if (a instanceof Map || b instanceof Map) {
    if (!(a instanceof Map && b instanceof Map) || a.size !== b.size) return false;
    for (const [key, member] of a) {
      const other = b.get(keyIn(b, key));
      if (other === undefined || !equalsAt(member, other, depth + 1)) return false;
    }
    return true;
  }
  if (a.length !== b.length) return false;
  if (typeName(a) !== typeName(b)) return false;
  return a.every((item, index) => equalsAt(item, b[index] as Value, depth + 1));
}

/** Python's ordering: negative, zero, positive, or NaN for no order. Fails for types that Python cannot order. */
export function compare(a: Value, b: Value): number {
  if (typeof a === 'string' && typeof b === 'string') return compareStrings(a, b);
  if (isNumber(a) && isNumber(b)) return compareNumbers(a, b);
  if ((isList(a) && isList(b)) || (a instanceof Tuple && b instanceof Tuple)) {
    const index = a.findIndex((item, at) => at >= b.length || !equals(item, b[at] as Value));
    return index < 0 || index >= b.length ? a.length - b.length : compare(a[index] as Value, b[index] as Value);
  }
  const order = compareObjects(a, b);
  if (order === undefined) throw new TowlineError(`${typeName(a)} and ${typeName(b)} cannot be compared for order`);
  return order;
}

/** Python's `sorted`: stable, also in reverse. */
export function sorted<T extends Value>(items: Iterable<T>, key?: (item: T) => Value, reverse = false): T[] {
  const keyed = Array.from(items, (item): [Value, T] => [key ? key(item) : item, item]);
  keyed.sort((a, b) => (reverse ? compare(b[0], a[0]) : compare(a[0], b[0])));
  return keyed.map(([, item]) => item);
}

/** A value that is to be a dict's key. */
export function expectKey(value: Value): Scalar {
  if (isScalar(value)) return value;
  throw new TowlineError(`a ${typeName(defined(value))} cannot be a dict's key`);
}

/** The key as this dict spells it: to Python `1`, `1.0` and `True` are one key. */
export function keyIn(dict: Dict, key: Scalar): Scalar {
  if (!isNumber(key) || dict.has(key) || !Number.isInteger(Number(key))) return key;
  const spellings = [BigInt(key), Number(key), Boolean(key)];
  return spellings.find((other) => compareNumbers(key, other) === 0 && dict.has(other)) ?? key;
}

/** Whether Python could put it in a set. */
export function isHashable(value: Value): boolean {
  if (value instanceof Tuple) return value.every(isHashable);
  return !(value instanceof Map || isList(value));
}

/** Equal values have the same fingerprint, and unequal ones rarely do. */
function fingerprint(value: Value, depth: number): string {
  if (typeof value === 'string') return value;
  if (isNumber(value)) return String(typeof value === 'number' && !Number.isInteger(value) ? value : BigInt(value));
  if (value === null || defined(value) instanceof PyObject) return '';
  limitNesting(depth);
  if (Array.isArray(value)) return value.map((item) => fingerprint(item, depth + 1)).join();
  return Array.from(value as Dict, ([key, member]) => `${fingerprint(key, depth)}:${fingerprint(member, depth + 1)}`)
    .sort()
    .join();
}

/** A set by Python's equality, which also takes lists and dicts. */
export class ValueSet {
  private readonly buckets = new Map<string, Value[]>();

  constructor(items: Iterable<Value> = []) {
    for (const item of items) this.add(item);
  }

  has(value: Value): boolean {
    return this.buckets.get(fingerprint(value, 0))?.some((other) => equals(other, value)) ?? false;
  }

  /** Whether it was new. */
  add(value: Value): boolean {
    const print = fingerprint(value, 0);
    const bucket = this.buckets.get(print);
    if (bucket?.some((other) => equals(other, value))) return false;
    if (bucket) bucket.push(value);
    else this.buckets.set(print, [value]);
    return true;
  }
}
