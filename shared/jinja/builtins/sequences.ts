import { operate } from '../../python/arithmetic.ts';
import { compare, equals, sorted } from '../../python/compare.ts';
import { limitItems } from '../../python/limits.ts';
import { str } from '../../python/repr.ts';
import { iterate, length, pairs } from '../../python/sequences.ts';
import { join, reversed } from '../../python/strings.ts';
import { expectDict, expectIndex, expectString, Group, truthy } from '../../python/types.ts';
import { TowlineError } from '../../source/error.ts';
import {
  acceptingUndefined,
  type Call,
  callPlugin,
  type Plugin,
  plugin,
  type Registry,
} from '../../templating/plugin.ts';
import { defined } from '../../values/absence.ts';
import { Undefined, type Value } from '../../values/value.ts';
import { BLANK } from '../finalize.ts';
import { attributeGetter, ownAttribute } from '../members.ts';
import { missingMember } from '../missing.ts';
import { applyPlugin, findPlugin, type PluginKind } from '../plugins.ts';

/** Most filters give up at an undefined item, so that a `default` after them applies. */
function items(value: Value): Value[] {
  return iterate(value).map(defined);
}

function folded(caseSensitive: Value): (value: Value) => Value {
  return truthy(caseSensitive)
    ? defined
    : (value) => (typeof value === 'string' ? value.toLowerCase() : defined(value));
}

function extreme(sign: 1 | -1): Plugin {
  return plugin(['case_sensitive?', 'attribute?'], (value, caseSensitive = false, attribute = null) => {
    const [read, fold] = [attributeGetter(attribute), folded(caseSensitive)];
    const all = items(value);
    if (all.length === 0) return new Undefined('an empty sequence has no least or greatest item');
    return all.reduce((best, item) => (sign * compare(fold(read(item)), fold(read(best))) > 0 ? item : best));
  });
}

function end(index: 0 | -1, which: string): Plugin {
  return plugin([], (value) => {
    const item = iterate(value).at(index);
    return item === undefined ? new Undefined(`an empty sequence has no ${which} item`) : item;
  });
}

/** The filter or test that a call names, with the call's other arguments. */
function named(kind: PluginKind, call: Call, [given = null, ...args]: readonly Value[]): (item: Value) => Value {
  const name = expectString(given, `the name of a ${kind}`);
  let found: Plugin | undefined;
  return (item) => {
    found ??= findPlugin(kind, name);
    return applyPlugin(found, name, call, item, args, call.keywords);
  };
}

function map(call: Call, value: Value): Value {
  const { rest, keywords } = call;
  if (!truthy(value)) return [];
  if (rest.length > 0 || !keywords.has('attribute')) return iterate(value).map(named('filter', call, rest));
  const stray = [...keywords.keys()].find((key) => key !== 'attribute' && key !== 'default');
  if (stray !== undefined) throw new TowlineError(`map has no argument '${stray}'`);
  return iterate(value).map(attributeGetter(keywords.get('attribute') ?? null, keywords.get('default')));
}

function selecting(wanted: boolean, byAttribute: boolean): Plugin {
  return callPlugin(['*', '**'], (call, value) => {
    if (!truthy(value)) return [];
    if (byAttribute && call.rest.length === 0) throw new TowlineError('the name of an attribute is missing');
    const read = attributeGetter(byAttribute ? (call.rest[0] as Value) : null);
    const rest = call.rest.slice(Number(byAttribute));
    const test = rest.length > 0 ? named('test', call, rest) : truthy;
    return iterate(value).filter((item) => truthy(test(read(item))) === wanted);
  });
}

function batch(value: Value, size: Value, fill: Value = null): Value {
  const count = expectIndex(size, 'the size');
  const rows: Value[][] = [];
  let row: Value[] = [];
  for (const item of items(value)) {
    if (row.length === count) {
      rows.push(row);
      row = [];
    }
    row.push(item);
  }
  if (row.length === 0) return rows;
  return [...rows, fill === null ? row : operate('+', row, operate('*', [fill], BigInt(count - row.length)))];
}

function slices(value: Value, number: Value, fill: Value = null): Value {
  const [all, count] = [items(value), expectIndex(number, 'the number of slices')];
  if (count === 0) throw new TowlineError('the number of slices cannot be zero');
  limitItems(count);
  const [size, longer] = [Math.floor(all.length / count), all.length % count];
  const startOf = (index: number): number => index * size + Math.min(index, longer);
  return Array.from({ length: count }, (_, index) => {
    const part = all.slice(startOf(index), startOf(index + 1));
    return fill !== null && index >= longer ? [...part, fill] : part;
  });
}

function groupBy(value: Value, attribute: Value, otherwise: Value = null, caseSensitive: Value = false): Value {
  const [read, fold] = [attributeGetter(attribute, otherwise), folded(caseSensitive)];
  const groups: [key: Value, members: Value[]][] = [];
  for (const item of sorted(items(value), (one) => fold(read(one)))) {
    const last = groups.at(-1);
    if (last && equals(fold(last[0]), fold(read(item)))) last[1].push(item);
    else groups.push([read(item), [item]]);
  }
  return groups.map((group) => Group.from(group));
}

const DEFAULT = acceptingUndefined(
  plugin(['default_value?', 'boolean?'], (value, otherwise = '', boolean = false) =>
    value instanceof Undefined || (truthy(boolean) && !truthy(value)) ? otherwise : value,
  ),
);
const LENGTH = plugin([], (value) => BigInt(length(value)));

export const SEQUENCE_FILTERS: Registry<Plugin> = {
  attr: callPlugin(['name'], (call, value, name) => {
    const found = ownAttribute(value, str(name));
    return found === undefined ? missingMember(value, name, () => call.at) : found;
  }),
  batch: plugin(['linecount', 'fill_with?'], batch),
  count: LENGTH,
  d: DEFAULT,
  default: DEFAULT,
  dictsort: plugin(
    ['case_sensitive?', 'by?', 'reverse?'],
    (value, caseSensitive = false, by = 'key', reverse = false) => {
      if (by !== 'key' && by !== 'value') throw new TowlineError("a dict is sorted by 'key' or by 'value'");
      const fold = folded(caseSensitive);
      return sorted(
        pairs(expectDict(value, 'the input')),
        (pair) => fold(pair[by === 'key' ? 0 : 1] as Value),
        truthy(reverse),
      );
    },
  ),
  first: end(0, 'first'),
  groupby: plugin(['attribute', 'default?', 'case_sensitive?'], groupBy),
  items: plugin([], (value) => (value === BLANK ? [] : pairs(expectDict(value, 'the input')))),
  join: plugin(['d?', 'attribute?'], (value, separator = '', attribute = null) =>
    join(iterate(value).map(attributeGetter(attribute)).map(str), str(separator)),
  ),
  last: end(-1, 'last'),
  length: LENGTH,
  list: plugin([], items),
  map: callPlugin(['*', '**'], map),
  max: extreme(1),
  min: extreme(-1),
  reject: selecting(false, false),
  rejectattr: selecting(false, true),
  reverse: plugin([], (value) => (typeof value === 'string' ? reversed(value) : items(value).reverse())),
  select: selecting(true, false),
  selectattr: selecting(true, true),
  slice: plugin(['slices', 'fill_with?'], slices),
  sort: plugin(
    ['reverse?', 'case_sensitive?', 'attribute?'],
    (value, reverse = false, caseSensitive = false, attribute = null) => {
      const readers = (typeof attribute === 'string' ? attribute.split(',') : [attribute]).map((path) =>
        attributeGetter(path),
      );
      const fold = folded(caseSensitive);
      return sorted(items(value), (item) => readers.map((read) => fold(read(item))), truthy(reverse));
    },
  ),
  sum: plugin(['attribute?', 'start?'], (value, attribute = null, start = 0n) => {
    if (typeof start === 'string') throw new TowlineError('sum cannot add strings', { hint: "Use '| join'." });
    return sum(iterate(value).map(attributeGetter(attribute)), start);
  }),
};

/** Since 3.12, Python carries the error of each addition of floats along, so ten times 0.1 is 1.0. */
function sum(values: readonly Value[], start: Value): Value {
  let [total, lost] = [start, 0];
  for (const value of values) {
    const next = operate('+', total, value);
    if (typeof total === 'number' && typeof value === 'number' && typeof next === 'number') {
      lost += Math.abs(total) >= Math.abs(value) ? total - next + value : value - next + total;
    }
    total = next;
  }
  return typeof total === 'number' && Number.isFinite(lost) ? total + lost : total;
}
