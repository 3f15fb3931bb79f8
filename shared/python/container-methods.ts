import { TowlineError } from '../source/error.ts';
import { defined } from '../values/absence.ts';
import { type Dict, type Scalar, tuple, type Value } from '../values/value.ts';
import { equals, expectKey, keyIn, sorted } from './compare.ts';
import { limitItems } from './limits.ts';
import { type Methods, method } from './method.ts';
import { repr } from './repr.ts';
import { iterate, pairs, slice, update } from './sequences.ts';
import { expectIndex, truthy } from './types.ts';

/** A template that names none of these cannot change a list or dict. */
export const MUTATORS: ReadonlySet<string> = new Set(
  'append clear extend insert pop popitem remove reverse setdefault sort update'.split(' '),
);

function indexIn(list: Value[], item: Value, start: Value = null, stop: Value = null): number {
  const index = iterate(slice(list, start, stop, null)).findIndex((other) => equals(other, item));
  if (index < 0) throw new TowlineError(`${repr(item)} is not in the list`);
  return index + (start === null ? 0 : slice(list, null, start, null).length);
}

/** Python's methods that change their object give None. */
function changing<Self>(change: (self: Self, ...named: Value[]) => unknown): (self: Self, ...named: Value[]) => null {
  return (self, ...named) => {
    change(self, ...named);
    return null;
  };
}

function extend(list: Value[], more: Value): void {
  const items = [...iterate(more)];
  limitItems(list.length + items.length);
  for (const item of items) list.push(item);
}

export const SEQUENCE_METHODS: Methods<Value[]> = {
  count: method(['value'], (list, item) => BigInt(list.filter((other) => equals(other, item)).length)),
  index: method(['value', 'start?', 'stop?'], (list, item, start, stop) => BigInt(indexIn(list, item, start, stop))),
};

export const LIST_METHODS: Methods<Value[]> = {
  ...SEQUENCE_METHODS,
  append: method(
    ['object'],
    changing((list, item) => list.push(item)),
  ),
  clear: method(
    [],
    changing((list) => list.splice(0)),
  ),
  copy: method([], (list) => [...list]),
  extend: method(['iterable'], changing(extend)),
  insert: method(
    ['index', 'object'],
    changing((list, at, item) => list.splice(expectIndex(at, 'the index'), 0, item)),
  ),
  pop: method(['index?'], (list, at = -1n) => {
    const index = expectIndex(at, 'the index');
    if (list.at(index) === undefined) throw new TowlineError(`the list has no item ${index} to pop`);
    return list.splice(index, 1)[0] as Value;
  }),
  remove: method(
    ['value'],
    changing((list, item) => list.splice(indexIn(list, item), 1)),
  ),
  reverse: method(
    [],
    changing((list) => list.reverse()),
  ),
  sort: method(
    ['reverse?'],
    changing((list, reverse = false) => Object.assign(list, sorted(list, undefined, truthy(reverse)))),
  ),
};

function keyOf(dict: Dict, key: Value): Scalar {
  return keyIn(dict, expectKey(key));
}

function getOr(dict: Dict, key: Value, otherwise: Value = null): Value {
  const value = dict.get(keyOf(dict, key));
  return value === undefined ? otherwise : value;
}

/** Ansible makes lists of the views that `keys`, `values` and `items` give. */
export const DICT_METHODS: Methods<Dict> = {
  clear: method(
    [],
    changing((dict) => dict.clear()),
  ),
  copy: method([], (dict) => new Map(dict)),
  fromkeys: method(['iterable', 'value?'], (_, keys, value = null) =>
    update(
      new Map(),
      iterate(keys).map((key) => [key, value]),
    ),
  ),
  get: method(['key', 'default?'], getOr),
  items: method([], (dict) => pairs(dict).map((pair) => tuple(pair.map(defined)))),
  keys: method([], (dict) => [...dict.keys()]),
  pop: method(['key', 'default?'], (dict, key, otherwise) => {
    const value = getOr(dict, key, otherwise);
    if (dict.delete(keyOf(dict, key)) || otherwise !== undefined) return value;
    throw new TowlineError(`the dict has no key ${repr(key)} to pop`);
  }),
  popitem: method([], (dict) => {
    const last = [...dict].at(-1);
    if (!last) throw new TowlineError('the dict is empty');
    dict.delete(last[0]);
    return tuple(last);
  }),
  setdefault: method(['key', 'default?'], (dict, key, otherwise) => {
    const value = getOr(dict, key, otherwise);
    dict.set(keyOf(dict, key), value);
    return value;
  }),
  update: {
    signature: ['*', '**'],
    run(dict, { rest, keywords }) {
      if (rest.length > 1) throw new TowlineError('update() takes at most 1 argument');
      for (const source of [...rest, keywords]) update(dict, source);
      return null;
    },
  },
  values: method([], (dict) => Array.from(dict.values(), defined)),
};
