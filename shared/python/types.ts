import { TowlineError } from '../source/error.ts';
import { defined } from '../values/absence.ts';
import { type Dict, PyObject, Sequence, Tuple, type Value } from '../values/value.ts';

/** What `range` gives. */
export class Range extends Sequence {
  bounds: readonly [start: bigint, stop: bigint, step: bigint] = [0n, 0n, 1n];
}

/** One group that `groupby` gives. Its two items are also `grouper` and `list`. */
export class Group extends Tuple {}

/** The name of the value's Python type. */
export function typeName(value: Value): string {
  if (typeof value === 'string') return 'str';
  if (typeof value === 'bigint') return 'int';
  if (typeof value === 'number') return 'float';
  if (typeof value === 'boolean') return 'bool';
  if (value === null) return 'NoneType';
  if (value instanceof PyObject) return value.typeName;
  if (value instanceof Map) return 'dict';
  if (value instanceof Tuple) return 'tuple';
  if (value instanceof Range) return 'range';
  return 'list';
}

/** A list proper: not a tuple or range. */
export function isList(value: Value): value is Value[] {
  return Array.isArray(value) && !(value instanceof Sequence);
}

/** In Python a bool is a number too. */
export function isNumber(value: Value): value is bigint | number | boolean {
  return typeof value === 'bigint' || typeof value === 'number' || typeof value === 'boolean';
}

/** Python's `bool`. */
export function truthy(value: Value): boolean {
  if (typeof value !== 'object') return typeof value === 'number' ? value !== 0 : Boolean(value);
  if (value === null) return false;
  if (Array.isArray(value)) return value.length > 0;
  return value instanceof Map ? value.size > 0 : (defined(value).truthy?.() ?? true);
}

/** Fails because `value` is of the wrong type, or as undefined if it is that. */
export function wrongType(value: Value, what: string, wanted: string): never {
  throw new TowlineError(`${what} must be ${wanted}, not ${typeName(defined(value))}`);
}

export function expectString(value: Value, what: string): string {
  return typeof value === 'string' ? value : wrongType(value, what, 'a string');
}

export function expectInt(value: Value, what: string): bigint {
  return typeof value === 'bigint' || typeof value === 'boolean' ? BigInt(value) : wrongType(value, what, 'an integer');
}

/** An int that is a count, width or index. */
export function expectIndex(value: Value, what: string): number {
  return Number(expectInt(value, what));
}

export function expectDict(value: Value, what: string): Dict {
  return value instanceof Map ? value : wrongType(value, what, 'a dict');
}
