import { crc32 } from 'node:zlib';
import { attributeGetter } from '../jinja/members.ts';
import { expectKey, sorted } from '../python/compare.ts';
import { parseIni, sectionValues } from '../python/configparser.ts';
import { readCsv } from '../python/csv.ts';
import { roundFloat, toFloat } from '../python/numbers.ts';
import { Random } from '../python/random.ts';
import { str } from '../python/repr.ts';
import { iterate, update } from '../python/sequences.ts';
import { bind } from '../python/signature.ts';
import { split } from '../python/strings.ts';
import { expectDict, expectString, truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { callPlugin, type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import type { Dict, Scalar, Value } from '../values/value.ts';
import { choose, expectList, named } from './arguments.ts';
import { keyedBy, member, mergeDicts } from './dicts.ts';
import { jsonQuery } from './jmespath/query.ts';
import { flatten, onlyKeyword, SET_OPERATIONS } from './lists.ts';
import { regexOf } from './regex.ts';
import { looseParts } from './versions.ts';

const listsMergeBy = callPlugin(['*', '**'], ({ rest, keywords }, first) => {
  const [recursive = false, listMerge = 'replace'] = bind(
    'lists_mergeby',
    ['recursive?', 'list_merge?'],
    [],
    keywords,
  ).named;
  const index = expectString(rest.at(-1) ?? null, 'the index');
  const merged: Map<Scalar, Dict> = new Map();
  for (const item of flatten([first, ...rest.slice(0, -1)], 2, true)) {
    const dict = expectDict(item, 'each item');
    const key = member(dict, index);
    if (key === undefined) continue;
    merged.set(expectKey(key), mergeDicts(merged.get(expectKey(key)) ?? new Map(), dict, truthy(recursive), listMerge));
  }
  return sorted(merged, ([key]) => key).map(([, dict]) => dict);
});

function listsFilter(operation: keyof typeof SET_OPERATIONS): Plugin {
  return callPlugin(['*', '**'], ({ rest, keywords }, first) => {
    const lists = truthy(onlyKeyword(keywords, 'flatten') ?? false)
      ? [first, ...rest].flatMap(iterate)
      : [first, ...rest];
    return lists.length === 0
      ? []
      : lists.map((list) => expectList(list, 'each argument')).reduce(SET_OPERATIONS[operation]);
  });
}

const KEY_MATCHES: Readonly<Record<string, (key: string, target: Value) => boolean>> = {
  equal: (key, target) => key === target,
  starts_with: (key, target) => key.startsWith(str(target)),
  ends_with: (key, target) => key.endsWith(str(target)),
  regex: (key, target) => regexOf(target).match(key) !== undefined,
};

/** `rename` gives a key's new name, or nothing to drop it. */
function keysFilter(
  rename: (key: string, targets: Value[], matches: (target: Value) => boolean) => Value | undefined,
): Plugin {
  return plugin(['target', 'matching_parameter?'], (items, target, manner = 'equal') => {
    const matches = choose(KEY_MATCHES, manner, 'matching_parameter');
    return expectList(items, 'the input').map((item) => {
      const entries = [...expectDict(item, 'each item')].flatMap(([key, value]) => {
        const name = rename(str(key), [target].flat(), (each) => matches(str(key), each));
        return name === undefined ? [] : [[name, value]];
      });
      return update(new Map(), entries);
    });
  });
}

function fromCsv(
  text: Value,
  dialect: Value = 'excel',
  names: Value = null,
  delimiter: Value = null,
  ...flags: Value[]
): Dict[] {
  const usual = choose({ excel: ',', 'excel-tab': '\t', unix: ',' }, dialect, 'the dialect');
  const [skipInitialSpace = false, strict = false] = flags.map((flag = false) => truthy(flag));
  const rows = readCsv(expectString(text, 'the CSV'), str(delimiter ?? usual), { skipInitialSpace, strict });
  const header = names === null ? (rows.shift() ?? []) : iterate(names).map(str);
  return rows.map((row) => {
    const record: Dict = new Map(header.map((name, index) => [name, row[index] ?? null]));
    return row.length > header.length ? record.set(null, row.slice(header.length)) : record;
  });
}

function fromIni(text: Value, delimiters: Value = ['=', ':']): Dict {
  const options = { keepCase: true, delimiters: iterate(delimiters).map(str) };
  const sections = parseIni(expectString(text, 'the INI text'), '<from_ini>', options);
  const names = [...sections.keys()].sort((a, b) => Number(a === 'DEFAULT') - Number(b === 'DEFAULT'));
  return new Map(names.map((name) => [name, sectionValues(sections, name)]));
}

function toIni(sections: Value): string {
  if (!truthy(sections)) throw new TowlineError('an empty dict cannot be written as INI');
  const blocks = sorted(expectDict(sections, 'the input'), ([name]) => name !== 'DEFAULT').map(([name, entries]) => {
    const lines = [...expectDict(entries, 'each section')].map(([key, value]) => `${str(key)} = ${str(value)}`);
    return [`[${str(name)}]`, ...lines].map((line) => `${line.replaceAll('\n', '\n\t')}\n`).join('');
  });
  return blocks.join('\n');
}

const DAY = 86_400_000;

function toTimeUnit(text: Value, unit: Value = 'ms', year: Value = 365n, month: Value = 30n): number {
  const milliseconds = named<number>({
    'ms msec msecs msecond mseconds millisecond milliseconds': 1,
    's sec secs second seconds': 1000,
    'm min mins minute minutes': 60_000,
    'h hour hours': 3_600_000,
    'd day days': DAY,
    'w week weeks': 7 * DAY,
    'mo month months': toFloat(month) * DAY,
    'y year years': toFloat(year) * DAY,
  });
  const parts = split(expectString(text, 'the time span')).map((part) => {
    const [, count, name = ''] = /^(-?\d+)(\D+)$/.exec(part) ?? [];
    if (count === undefined) throw new TowlineError(`'${part}' is not a time span such as 90m`);
    return Number(count) * choose(milliseconds, name, 'the unit');
  });
  const total = parts.reduce((sum, part) => sum + part, 0) / choose(milliseconds, unit, 'the unit');
  return roundFloat(total, 12);
}

function randomMac(prefix: Value, seed: Value = null): string {
  const given = expectString(prefix, 'the prefix').toLowerCase().split(':').filter(Boolean);
  if (given.length > 5 || !given.every((part) => /^[\da-f]{2}$/.test(part))) {
    throw new TowlineError('the prefix must be at most five pairs of hex digits, joined by colons');
  }
  const digits = new Random(seed).randrange(2n ** 36n, 2n ** 40n).toString(16);
  return [...given, ...(digits.match(/../g) ?? [])].slice(0, 6).join(':');
}

export const COMMUNITY_FILTERS: Registry<Plugin> = named(
  {
    json_query: plugin(['expr'], (data, query) => jsonQuery(data, expectString(query, 'the query'))),
    dict: plugin([], (pairs) => update(new Map(), pairs)),
    dict_kv: plugin(['key'], (value, key) => new Map([[expectKey(key), value]])),
    groupby_as_dict: plugin(['attribute'], (items, path) => keyedBy(items, attributeGetter(path), false)),
    counter: plugin([], (items) => {
      const counts = new Map<Scalar, bigint>();
      for (const key of iterate(items).map(expectKey)) counts.set(key, (counts.get(key) ?? 0n) + 1n);
      return counts;
    }),
    lists_mergeby: listsMergeBy,
    lists_union: listsFilter('union'),
    lists_intersect: listsFilter('intersect'),
    lists_difference: listsFilter('difference'),
    lists_symmetric_difference: listsFilter('symmetricDifference'),
    keep_keys: keysFilter((key, targets, matches) => (targets.some(matches) ? key : undefined)),
    remove_keys: keysFilter((key, targets, matches) => (targets.some(matches) ? undefined : key)),
    replace_keys: keysFilter((key, targets, matches) => {
      const rules = targets.map((target) => expectDict(target, 'each target'));
      return rules.find((rule) => matches(rule.get('before') ?? null))?.get('after') ?? key;
    }),
    version_sort: plugin(['reverse?'], (versions, reverse = false) =>
      sorted(iterate(versions), (version) => looseParts(expectString(version, 'a version')), truthy(reverse)),
    ),
    from_csv: plugin(['dialect?', 'fieldnames?', 'delimiter?', 'skipinitialspace?', 'strict?'], fromCsv),
    from_ini: plugin(['delimiters?'], fromIni),
    to_ini: plugin([], toIni),
    to_time_unit: plugin(['unit?', 'year?', 'month?'], toTimeUnit),
    ...Object.fromEntries(
      ['milliseconds', 'seconds', 'minutes', 'hours', 'days', 'weeks', 'months', 'years'].map((unit) => [
        `to_${unit}`,
        plugin(['year?', 'month?'], (text, year, month) => toTimeUnit(text, unit, year, month)),
      ]),
    ),
    random_mac: plugin(['seed?'], randomMac),
    crc32: plugin([], (text) => crc32(expectString(text, 'the text')).toString(16)),
    unicode_normalize: plugin(['form?'], (text, form = 'NFC') =>
      expectString(text, 'the text').normalize(
        choose({ NFC: 'NFC', NFD: 'NFD', NFKC: 'NFKC', NFKD: 'NFKD' }, form, 'the form'),
      ),
    ),
  },
  'community.general',
);
