import { attributeGetter } from '../jinja/members.ts';
import { isHashable, ValueSet } from '../python/compare.ts';
import { limitItems, limitNesting } from '../python/limits.ts';
import { toInt } from '../python/numbers.ts';
import { Random } from '../python/random.ts';
import { isIterable, iterate } from '../python/sequences.ts';
import { IntSet } from '../python/set-order.ts';
import { bind } from '../python/signature.ts';
import { expectIndex, expectInt, truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { callPlugin, type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import { defined } from '../values/absence.ts';
import { type Dict, tuple, type Value } from '../values/value.ts';
import { optional } from './arguments.ts';

function isNullWord(value: Value): boolean {
  return value === null || value === 'None' || value === 'null';
}

export function flatten(items: readonly Value[], levels: number, skipNulls: boolean): Value[] {
  const flat: Value[] = [];
  function add(list: readonly Value[], depth: number): void {
    limitNesting(depth);
    for (const item of list) {
      if (Array.isArray(item) && depth < levels) add(item, depth + 1);
      else if (!skipNulls || !isNullWord(item)) limitItems(flat.push(item));
    }
  }
  add(items, 0);
  return flat;
}

function distinct(items: readonly Value[], keyOf = (item: Value): Value => item): Value[] {
  const seen = new ValueSet();
  return items.filter((item) => seen.add(keyOf(item)));
}

function among(items: readonly Value[], others: readonly Value[], wanted: boolean): Value[] {
  const members = new ValueSet(others);
  return distinct(items).filter((item) => members.has(item) === wanted);
}

/** Each keeps the order in which items first appear. */
export const SET_OPERATIONS = {
  union: (a, b) => distinct([...a, ...b]),
  intersect: (a, b) => among(a, b, true),
  difference: (a, b) => among(a, b, false),
  symmetricDifference: (a, b) => [...among(a, b, false), ...among(b, a, false)],
} satisfies Record<string, (a: readonly Value[], b: readonly Value[]) => Value[]>;

function areInts(items: readonly Value[]): items is bigint[] {
  return items.every((item) => typeof item === 'bigint');
}

function setFilter(operation: keyof typeof SET_OPERATIONS): Plugin {
  return plugin(['b'], (first, second) => {
    const [a, b] = [iterate(first), iterate(second)];
    if (areInts(a) && areInts(b)) return new IntSet(a)[operation](new IntSet(b)).items();
    return SET_OPERATIONS[operation](a, b);
  });
}

export function product(lists: readonly (readonly Value[])[]): Value[][] {
  limitItems(lists.reduce((count, list) => count * list.length, lists.length));
  if (lists.some((list) => list.length === 0)) return [];
  return lists.reduce<Value[][]>(
    (rows, list) => rows.flatMap((row) => list.map((item) => [...row, defined(item)])),
    [[]],
  );
}

/** Every way to pick `size` items, in itertools' order. */
function picks(items: readonly Value[], size: number, ordered: boolean): Value[] {
  if (size < 0) throw new TowlineError('the size cannot be negative');
  if (size > items.length) return [];
  let count = size;
  for (let taken = 0; taken < size; taken++) count *= (items.length - taken) / (ordered ? 1 : size - taken);
  limitItems(count);
  const found: Value[] = [];
  function extend(picked: Value[], rest: readonly Value[]): void {
    if (picked.length === size) found.push(tuple(picked));
    else if (picked.length + rest.length >= size) {
      for (const [at, item] of rest.entries())
        extend([...picked, item], ordered ? rest.toSpliced(at, 1) : rest.slice(at + 1));
    }
  }
  extend([], items);
  return found;
}

/** Rows of the lists' items side by side, as many as the shortest or the longest list has. */
export function zip(inputs: readonly Value[], length: (...lengths: number[]) => number, fill: Value = null): Value[][] {
  const lists = inputs.map(iterate);
  return Array.from({ length: length(...lists.map((list) => list.length)) }, (_, index) =>
    lists.map((list) => (index < list.length ? defined(list[index] as Value) : fill)),
  );
}

function sameLength(...lengths: number[]): number {
  if (new Set(lengths).size > 1) throw new TowlineError('with strict, the lists must be equally long');
  return Math.min(...lengths);
}

/** The one keyword of a filter that takes any number of lists. */
export function onlyKeyword(keywords: Dict, name: string): Value | undefined {
  return bind('this filter', [`${name}?`], [], keywords).named[0];
}

export const LIST_FILTERS: Registry<Plugin> = {
  flatten: plugin(['levels?', 'skip_nulls?'], (items, levels = null, skipNulls = true) =>
    flatten(iterate(items), Number(optional(levels, 'levels', toInt) ?? Infinity), truthy(skipNulls)).map(defined),
  ),

  unique: plugin(['case_sensitive?', 'attribute?'], (input, caseSensitive = null, attribute = null) => {
    const items = iterate(input);
    const read = attributeGetter(attribute);
    const keyOf = (item: Value): Value => {
      const key = defined(read(item));
      return typeof key === 'string' && !truthy(caseSensitive) ? key.toLowerCase() : key;
    };
    // Where Jinja's filter fails on lists and dicts, Ansible falls back on one that minds case.
    return attribute !== null || caseSensitive !== null || items.every(isHashable)
      ? distinct(items, keyOf)
      : distinct(items);
  }),

  union: setFilter('union'),
  intersect: setFilter('intersect'),
  difference: setFilter('difference'),
  symmetric_difference: setFilter('symmetricDifference'),

  product: callPlugin(['*', '**'], ({ rest, keywords }, first) => {
    const times = expectIndex(onlyKeyword(keywords, 'repeat') ?? 1n, 'repeat');
    limitItems(times);
    return product(Array.from({ length: times }, () => [first, ...rest].map(iterate)).flat()).map(tuple);
  }),
  permutations: plugin(['r?'], (items, size = null) =>
    picks(iterate(items), optional(size, 'the size', expectIndex) ?? iterate(items).length, true),
  ),
  combinations: plugin(['r'], (items, size) => picks(iterate(items), expectIndex(size, 'the size'), false)),

  zip: callPlugin(['*', '**'], ({ rest, keywords }, first) =>
    zip([first, ...rest], truthy(onlyKeyword(keywords, 'strict') ?? false) ? sameLength : Math.min).map(tuple),
  ),
  zip_longest: callPlugin(['*', '**'], ({ rest, keywords }, first) =>
    zip([first, ...rest], Math.max, onlyKeyword(keywords, 'fillvalue')).map(tuple),
  ),

  random: plugin(['start?', 'step?', 'seed?'], (end, start = null, step = null, seed = null) => {
    const random = new Random(seed);
    if (typeof end === 'bigint') {
      return random.randrange(optional(start, 'start', expectInt) ?? 0n, end, optional(step, 'step', expectInt) || 1n);
    }
    if (truthy(start) || truthy(step)) throw new TowlineError('start and step apply only to an integer');
    return random.choice(iterate(end));
  }),

  shuffle: plugin(['seed?'], (items, seed = null) =>
    isIterable(items) ? new Random(truthy(seed) ? seed : null).shuffled(iterate(items)) : items,
  ),
};
