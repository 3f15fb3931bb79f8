import { compare, sorted } from '../../python/compare.ts';
import { toJson } from '../../python/json.ts';
import { parseInteger, parseReal, toInt } from '../../python/numbers.ts';
import { contains, length, slice } from '../../python/sequences.ts';
import { typeName } from '../../python/types.ts';
import { TowlineError } from '../../source/error.ts';
import { defined } from '../../values/absence.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import { choose } from '../arguments.ts';

type Expression = (item: Value) => Value;
type Numeric = bigint | number;

const KINDS: Readonly<Record<string, string>> = {
  str: 'string',
  int: 'number',
  float: 'number',
  bool: 'boolean',
  NoneType: 'null',
};

/** JMESPath's name for the value's type. */
export function kindOf(value: Value | Expression): string {
  if (typeof value === 'function') return 'expression';
  if (Array.isArray(value)) return 'array';
  return isDict(value) ? 'object' : (KINDS[typeName(defined(value))] ?? 'unknown');
}

function fits(value: Value | Expression, kind: string): boolean {
  if (kind.endsWith('[]')) return Array.isArray(value) && value.every((item) => kindOf(item) === kind.slice(0, -2));
  return kind === 'any' ? typeof value !== 'function' : kindOf(value) === kind;
}

function sum(numbers: Numeric[]): Numeric {
  return numbers.reduce((a, b) => (typeof a === 'bigint' && typeof b === 'bigint' ? a + b : Number(a) + Number(b)), 0n);
}

function rounding(round: (value: number) => number): (value: Numeric) => bigint {
  return (value) => (typeof value === 'bigint' ? value : toInt(round(value)));
}

function orderable(key: Expression): Expression {
  return (item) => {
    const value = key(item);
    if (fits(value, 'number') || fits(value, 'string')) return value;
    throw new TowlineError(`items cannot be ordered by a value of type ${kindOf(value)}`);
  };
}

function extreme(sign: number): (items: Value[], key?: Expression) => Value {
  return (items, key = (item) => item) => {
    const keyOf = orderable(key);
    return items.reduce((best, item) => (compare(keyOf(item), keyOf(best)) * sign > 0 ? item : best), items[0] ?? null);
  };
}

function toNumber(value: Value): Value {
  if (typeof value === 'string') return parseInteger(value) ?? parseReal(value) ?? null;
  return kindOf(value) === 'number' ? value : null;
}

/** The specification's functions, each with its arguments' types. `...` repeats the last. */
const FUNCTIONS: Readonly<Record<string, readonly [string, (...args: never[]) => Value]>> = {
  abs: ['number', (value: Numeric) => (value < 0 ? -value : value)],
  avg: ['number[]', (numbers: Numeric[]) => (numbers.length > 0 ? Number(sum(numbers)) / numbers.length : null)],
  ceil: ['number', rounding(Math.ceil)],
  contains: ['array|string any', contains],
  ends_with: ['string string', (text: string, end: string) => text.endsWith(end)],
  floor: ['number', rounding(Math.floor)],
  join: ['string string[]', (separator: string, texts: string[]) => texts.join(separator)],
  keys: ['object', (dict: Dict) => [...dict.keys()]],
  length: ['string|array|object', (value: Value) => BigInt(length(value))],
  map: ['expression array', (each: Expression, items: Value[]) => items.map(each)],
  max: ['number[]|string[]', extreme(1)],
  max_by: ['array expression', extreme(1)],
  merge: ['object ...', (...dicts: Dict[]) => new Map(dicts.flatMap((dict) => [...dict]))],
  min: ['number[]|string[]', extreme(-1)],
  min_by: ['array expression', extreme(-1)],
  not_null: ['any ...', (...values: Value[]) => values.find((value) => value !== null) ?? null],
  reverse: ['array|string', (items: string | Value[]) => slice(items, null, null, -1n)],
  sort: ['number[]|string[]', (items: Value[]) => sorted(items)],
  sort_by: ['array expression', (items: Value[], key: Expression) => sorted(items, orderable(key))],
  starts_with: ['string string', (text: string, start: string) => text.startsWith(start)],
  sum: ['number[]', sum],
  to_array: ['any', (value: Value) => (Array.isArray(value) ? value : [value])],
  to_number: ['any', toNumber],
  to_string: ['any', (value: Value) => (typeof value === 'string' ? value : toJson(value, { separators: [',', ':'] }))],
  type: ['any', kindOf],
  values: ['object', (dict: Dict) => [...dict.values()]],
};

export function callFunction(name: string, args: readonly (Value | Expression)[]): Value {
  const [signature, run] = choose(FUNCTIONS, name, 'a JMESPath function');
  const [first = '', second] = signature.split(' ');
  const wanted = second === '...' ? Array.from({ length: args.length || 1 }, () => first) : signature.split(' ');
  const isRight =
    args.length === wanted.length &&
    args.every((value, index) => wanted[index]?.split('|').some((kind) => fits(value, kind)));
  if (!isRight) throw new TowlineError(`${name}() takes (${wanted.join(', ')}), not (${args.map(kindOf).join(', ')})`);
  return run(...(args as never[]));
}
