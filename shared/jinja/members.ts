import { keyIn } from '../python/compare.ts';
import { DICT_METHODS, LIST_METHODS, SEQUENCE_METHODS } from '../python/container-methods.ts';
import { formatString } from '../python/format.ts';
import { boundMethod, type Methods, method } from '../python/method.ts';
import { repr, str } from '../python/repr.ts';
import { characters } from '../python/sequences.ts';
import { STRING_METHODS } from '../python/string-methods.ts';
import { expectDict, Group, isList, isNumber } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { defined, readable } from '../values/absence.ts';
import { isScalar, PyObject, Undefined, type Value } from '../values/value.ts';
import { missingMember } from './missing.ts';

function formatField(owner: Value, key: Value, isAttribute: boolean): Value {
  const value = isAttribute ? ownAttribute(owner, str(key)) : ownItem(owner, key);
  if (value === undefined) throw new TowlineError(`a field of the format names ${repr(key)}, which is not there`);
  return value;
}

const TEXT_METHODS: Methods<string> = {
  ...STRING_METHODS,
  format: {
    signature: ['*', '**'],
    run: (self, { rest, keywords }) => formatString(self, rest, keywords, formatField),
  },
  format_map: method(['mapping'], (self, fields) =>
    formatString(self, [], expectDict(fields, 'the fields'), formatField),
  ),
};

const INT_METHODS: Methods<bigint> = {
  bit_length: method([], (self) => BigInt(self.toString(2).replace(/^[-0]/, '').length)),
  bit_count: method([], (self) => BigInt(self.toString(2).replace(/[-0]/g, '').length)),
  is_integer: method([], () => true),
};

const FLOAT_METHODS: Methods<number> = { is_integer: method([], Number.isInteger) };

/** Python's `getattr`. Only these tables and a PyObject's own answers are consulted, never a JavaScript property. */
export function ownAttribute(owner: Value, name: string): Value | undefined {
  if (owner instanceof Map) return boundMethod(DICT_METHODS, owner, name);
  if (typeof owner === 'string') return boundMethod(TEXT_METHODS, owner, name);
  if (owner instanceof Group && (name === 'grouper' || name === 'list')) return owner[Number(name === 'list')];
  if (Array.isArray(owner)) return boundMethod(isList(owner) ? LIST_METHODS : SEQUENCE_METHODS, owner, name);
  if (owner instanceof PyObject) return readable(owner).attribute(name);
  if (!isNumber(owner)) return undefined;
  const number = typeof owner === 'number' ? owner : BigInt(owner);
  if (name === 'real') return number;
  return typeof number === 'number' ? boundMethod(FLOAT_METHODS, number, name) : boundMethod(INT_METHODS, number, name);
}

function ownItem(owner: Value, key: Value): Value | undefined {
  defined(key);
  if (owner instanceof Map) return isScalar(key) ? owner.get(keyIn(owner, key)) : undefined;
  if (typeof key !== 'bigint' && typeof key !== 'boolean') return undefined;
  if (typeof owner === 'string') return characters(owner).at(Number(key));
  return Array.isArray(owner) ? owner.at(Number(key)) : undefined;
}

/** `owner.name`: a method first, then a key. */
export function findAttribute(owner: Value, name: string): Value | undefined {
  if (owner instanceof Undefined) return owner;
  return readable(
    owner instanceof Map && !Object.hasOwn(DICT_METHODS, name) ? owner.get(name) : ownAttribute(owner, name),
  );
}

/** `owner[key]`: a key or index first, then a method. */
export function findItem(owner: Value, key: Value): Value | undefined {
  if (owner instanceof Undefined) return owner;
  const item = ownItem(owner, key);
  return readable(item === undefined && typeof key === 'string' ? ownAttribute(owner, key) : item);
}

export function getItem(owner: Value, key: Value, at?: Position): Value {
  const item = findItem(owner, key);
  return item === undefined ? missingMember(owner, key, () => at) : item;
}

/** Reads what a filter's `attribute` names, such as `address.0.city`. None names the item itself. */
export function attributeGetter(path: Value, otherwise: Value = null): (item: Value) => Value {
  const parts =
    typeof path === 'string' ? path.split('.').map((key) => (/^\d+$/.test(key) ? BigInt(key) : key)) : [path];
  const step = (owner: Value, key: Value): Value => {
    const item = getItem(owner, key);
    return item instanceof Undefined && otherwise !== null ? otherwise : item;
  };
  return path === null ? (item) => item : (item) => (parts as Value[]).reduce(step, item);
}
