import { getItem } from '../jinja/members.ts';
import { equals, expectKey, keyIn, ValueSet } from '../python/compare.ts';
import { repr } from '../python/repr.ts';
import { update } from '../python/sequences.ts';
import { bind } from '../python/signature.ts';
import { expectDict, expectString, isList, truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { callPlugin, type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import { defined, UndefinedError } from '../values/absence.ts';
import { isPlain, isSettled, markSettled } from '../values/settled.ts';
import { type Dict, isDict, tuple, type Value } from '../values/value.ts';
import { choose, expectList } from './arguments.ts';
import { flatten } from './lists.ts';

function without(items: Value[], others: Value[]): Value[] {
  const dropped = new ValueSet(others);
  return items.filter((item) => !dropped.has(item));
}

const LIST_MERGES: Readonly<Record<string, (weaker: Value[], stronger: Value[]) => Value[]>> = {
  replace: (_weaker, stronger) => stronger,
  keep: (weaker) => weaker,
  append: (weaker, stronger) => [...weaker, ...stronger],
  prepend: (weaker, stronger) => [...stronger, ...weaker],
  append_rp: (weaker, stronger) => [...without(weaker, stronger), ...stronger],
  prepend_rp: (weaker, stronger) => [...stronger, ...without(weaker, stronger)],
};

/** Equality that does not mind an Undefined member, which may yet be overridden or never read. */
function isSame(a: Dict, b: Dict): boolean {
  if (a.size !== b.size || [...a.keys()].some((key) => !b.has(key))) return false;
  try {
    return equals(a, b);
  } catch (error) {
    if (error instanceof UndefinedError) return false;
    throw error;
  }
}

export function mergeDicts(weaker: Dict, stronger: Dict, recursive: boolean, listMerge: Value): Dict {
  const mergeLists = choose(LIST_MERGES, listMerge, 'list_merge');
  // Ansible takes a short cut for equal dicts, so their lists are not appended.
  if (isSame(weaker, stronger)) return new Map(stronger);
  // A third quicker than `new Map(weaker)`, and a loop that merges into a dict recursively spends its time here.
  const merged: Dict = new Map();
  for (const [key, value] of weaker) merged.set(key, value);
  for (const [spelling, value] of stronger) {
    const key = keyIn(merged, spelling);
    const old = merged.get(key) ?? null;
    if (recursive && isDict(old) && isDict(value)) merged.set(key, mergeDicts(old, value, recursive, listMerge));
    else merged.set(key, isList(old) && isList(value) ? mergeLists(old, value) : value);
  }
  // So that growing a dict in a loop never walks it. A template that changes its values works on copies, which are not settled.
  return isSettled(weaker) && isPlain(stronger) ? markSettled(merged) : merged;
}

export function member(dict: Dict, key: Value): Value | undefined {
  return dict.get(keyIn(dict, expectKey(key)));
}

function requiredMember(item: Value, key: Value): Value {
  const value = member(expectDict(item, 'each item'), key);
  if (value === undefined) throw new TowlineError(`an item has no key ${repr(key)}`);
  return value;
}

export function dictToItems(dict: Value, keyName: Value = 'key', valueName: Value = 'value'): Dict[] {
  return Array.from(expectDict(dict, 'the input'), ([key, value]) =>
    new Map().set(expectKey(keyName), key).set(expectKey(valueName), defined(value)),
  );
}

function itemsOrValues(value: Value): Value[] {
  return isDict(value) ? [...value.values()] : expectList(value, 'the input');
}

/** Each item with each entry of the list that lies at `path` in it. */
export function subelements(items: Value, path: readonly Value[], skipMissing: boolean): [Value, Value][] {
  return itemsOrValues(items).flatMap((item) => {
    let found = item;
    for (const key of path) {
      if (skipMissing && member(expectDict(found, 'each item'), key) === undefined) return [];
      found = requiredMember(found, key);
    }
    return expectList(found, `the member ${repr(path.at(-1) ?? null)}`).map((entry): [Value, Value] => [item, entry]);
  });
}

export function keyedBy(items: Value, keyOf: (item: Value) => Value, overwrite: boolean): Dict {
  const result: Dict = new Map();
  for (const item of itemsOrValues(items)) {
    const key = keyIn(result, expectKey(keyOf(item)));
    if (!overwrite && result.has(key)) throw new TowlineError(`two items have the key ${repr(key)}`);
    result.set(key, item);
  }
  return result;
}

export const DICT_FILTERS: Registry<Plugin> = {
  combine: callPlugin(['*', '**'], ({ rest, keywords }, first) => {
    const [recursive = false, listMerge = 'replace'] = bind(
      'combine',
      ['recursive?', 'list_merge?'],
      [],
      keywords,
    ).named;
    const dicts = flatten([first, ...rest], 1, true).map(defined);
    if (dicts.length <= 1) return dicts[0] ?? new Map();
    // From the right, as in Ansible. It shows when a value that is no dict lies between two that are.
    return dicts
      .map((each) => expectDict(each, 'what is combined'))
      .reduceRight((stronger, weaker) => mergeDicts(weaker, stronger, truthy(recursive), listMerge));
  }),

  dict2items: plugin(['key_name?', 'value_name?'], dictToItems),

  items2dict: plugin(['key_name?', 'value_name?'], (items, keyName = 'key', valueName = 'value') =>
    update(
      new Map(),
      expectList(items, 'the input').map((item) => [requiredMember(item, keyName), requiredMember(item, valueName)]),
    ),
  ),

  extract: plugin(['container', 'morekeys?'], (key, container, more = null) =>
    [key, ...(more === null ? [] : isList(more) ? more : [more])].reduce<Value>(
      (found, step) => getItem(found, step),
      container,
    ),
  ),

  subelements: plugin(['subelements', 'skip_missing?'], (items, path, skipMissing = false) => {
    const keys = Array.isArray(path) ? path : expectString(path, 'the path').split('.');
    return subelements(items, keys, truthy(skipMissing)).map(tuple);
  }),

  rekey_on_member: plugin(['key', 'duplicates?'], (items, key, duplicates = 'error') =>
    keyedBy(
      items,
      (item) => requiredMember(item, key),
      choose({ error: false, overwrite: true }, duplicates, 'duplicates'),
    ),
  ),
};
