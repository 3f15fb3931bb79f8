import { type Dict, PyObject, type Value } from './value.ts';

/** Marks a number in plain data as a float even when it is whole. */
export class Float {
  readonly value: number;

  constructor(value: number) {
    this.value = value;
  }
}

/** Data as our own code writes it: object literals, and whole numbers for ints. A Dict passes through as it is. */
export type Plain = Value | Float | undefined | readonly Plain[] | PlainRecord;
export type PlainRecord = { readonly [key: string]: Plain };

/** Entries that are `undefined` are left out. */
export function dict(record: PlainRecord): Dict {
  const result: Dict = new Map();
  for (const key of Object.keys(record)) {
    const value = record[key];
    if (value !== undefined) result.set(key, fromPlain(value));
  }
  return result;
}

export function fromPlain(plain: Plain): Value {
  if (plain === undefined || plain === null) return null;
  if (typeof plain === 'number') return Number.isInteger(plain) ? BigInt(plain) : plain;
  if (typeof plain !== 'object' || plain instanceof Map || plain instanceof PyObject) return plain;
  if (plain instanceof Float) return plain.value;
  return Array.isArray(plain) ? plain.map(fromPlain) : dict(plain as PlainRecord);
}

/** A user's value among plain data, with its whole floats still floats. */
export function asPlain(value: Value): Plain {
  if (typeof value === 'number') return new Float(value);
  return Array.isArray(value) ? value.map(asPlain) : value;
}
