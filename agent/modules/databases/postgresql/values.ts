import { fromIsoFormat } from '#shared/python/datetime.ts';
import { parseJson, toJson } from '#shared/python/json.ts';
import { repr, str } from '#shared/python/repr.ts';
import { DAY, PyTimeDelta } from '#shared/python/timedelta.ts';
import { isDict, type Value } from '#shared/values/value.ts';
import { quoteText } from './connection.ts';

// Values to and from SQL, as psycopg converts them.

export function literal(value: Value): string {
  if (value === null) return 'NULL';
  if (isDict(value)) return quoteText(toJson(value));
  if (Array.isArray(value)) return quoteText(arrayText(value));
  // The space keeps `1-%s` from becoming a comment.
  return typeof value === 'string' || typeof value === 'object'
    ? quoteText(str(value))
    : repr(value).toLowerCase().replace(/^-/, ' -');
}

function arrayText(value: Value): string {
  if (Array.isArray(value)) return `{${value.map(arrayText).join(', ')}}`;
  if (value === null) return 'NULL';
  return typeof value === 'string' || typeof value === 'object'
    ? `"${str(value).replace(/["\\]/g, '\\$&')}"`
    : str(value);
}

function timestamp(text: string): string {
  return /^\d{4}-.*\d$/.test(text) ? fromIsoFormat(text.replace(/ .*[+-]\d\d$/, '$&:00')).isoformat() : text;
}

/** A month counts as 30 days, and a year as 365. */
function interval(text: string): string {
  const count = (unit: string): bigint => BigInt(new RegExp(`(-?\\d+) ${unit}`).exec(text)?.[1] ?? 0);
  const [, sign, ...clock] = /(-?)(\d+):(\d+):([\d.]+)/.exec(text) ?? [];
  const seconds = clock.reduce((sum, part) => sum * 60 + Number(part), 0) * (sign ? -1 : 1);
  const days = count('year') * 365n + count('mon') * 30n + count('day');
  return new PyTimeDelta(days * DAY + BigInt(Math.round(seconds * 1e6))).str();
}

type Reader = (text: string) => Value;

/** The OIDs of types and of their arrays, from pg_type. */
const TYPES: readonly (readonly [Reader, types: readonly number[], arrays: readonly number[]])[] = [
  [(text) => text === 't', [16], [1000]],
  [BigInt, [20, 21, 23, 26], [1005, 1007, 1016, 1028]],
  [Number, [700, 701, 1700], [1021, 1022, 1231]],
  [parseJson, [114, 3802], [199, 3807]],
  [timestamp, [1114, 1184], [1115, 1185]],
  [interval, [1186], [1187]],
  [String, [], [1002, 1003, 1009, 1014, 1015, 1041, 1182, 1183]],
];

type Nested = string | null | Nested[];

/** How to read a column of this type. `readArray` parts an array's text into its items. */
export function readerFor(type: number, readArray: (text: string) => Nested): Reader {
  const [read = String, , arrays] =
    TYPES.find(([, types, arrays]) => types.includes(type) || arrays.includes(type)) ?? [];
  const each = (item: Nested): Value => (Array.isArray(item) ? item.map(each) : item === null ? item : read(item));
  return arrays?.includes(type) ? (text) => each(readArray(text)) : read;
}
