import { isScalar, type Scalar, Tuple, type Value } from '../values/value.ts';
import { compare } from './compare.ts';
import { limitNesting } from './limits.ts';
import { repr } from './repr.ts';
import { length } from './sequences.ts';
import { splitLines } from './strings.ts';
import { isList, isNumber, typeName } from './types.ts';

const WIDTH = 80;

/** Keys that cannot be compared go by the names of their types. */
function compareKeys(a: Scalar, b: Scalar): number {
  const comparable = (isNumber(a) && isNumber(b)) || (typeof a === 'string' && typeof b === 'string');
  return comparable ? compare(a, b) : compare(typeName(a), typeName(b));
}

function withSortedKeys(value: Value, depth: number): Value {
  limitNesting(depth);
  const inner = (member: Value): Value => withSortedKeys(member, depth + 1);
  if (value instanceof Tuple) return Tuple.from(value, inner);
  if (isScalar(value) || !(value instanceof Map)) return isList(value) ? value.map(inner) : value;
  return new Map([...value].sort(([a], [b]) => compareKeys(a, b)).map(([key, member]) => [key, inner(member)]));
}

/** A long string goes on several lines, broken after white space. */
function layOutString(text: string, indent: number, after: number, isTop: boolean): string {
  const margin = indent + Number(isTop);
  const lines = splitLines(text, true);
  const chunks = lines.flatMap((line, index) => {
    const roomFor = (isEnd: boolean): number =>
      WIDTH - margin - (isEnd && index === lines.length - 1 ? after + Number(isTop) : 0);
    if (length(repr(line)) <= roomFor(true)) return [line];
    const words = line.match(/(?!$)\S*\s*/g) ?? [];
    const parts = [''];
    for (const [at, word] of words.entries()) {
      const current = parts.at(-1) as string;
      if (current !== '' && length(repr(current + word)) > roomFor(at === words.length - 1)) parts.push(word);
      else parts[parts.length - 1] += word;
    }
    return parts;
  });
  if (chunks.length <= 1) return repr(text);
  const body = chunks.map(repr).join(`\n${' '.repeat(margin)}`);
  return isTop ? `(${body})` : body;
}

/** `after` is how many characters must still fit on the last line. */
function layOut(value: Value, indent: number, after: number, isTop: boolean): string {
  const flat = repr(value);
  if (length(flat) <= WIDTH - indent - after) return flat;
  if (typeof value === 'string') return layOutString(value, indent, after, isTop);
  if (!(value instanceof Map || isList(value) || value instanceof Tuple)) return flat;
  const closer = value instanceof Tuple && value.length === 1 ? ',)' : flat.slice(-1);
  const entries: [string, Value][] =
    value instanceof Map
      ? Array.from(value, ([key, member]) => [`${repr(key)}: `, member])
      : value.map((item) => ['', item]);
  const parts = entries.map(([label, member], index) => {
    const following = index === entries.length - 1 ? after + closer.length : 1;
    return label + layOut(member, indent + 1 + length(label), following, false);
  });
  return flat[0] + parts.join(`,\n${' '.repeat(indent + 1)}`) + closer;
}

/** Python's `pprint.pformat`. */
export function prettyPrint(value: Value): string {
  return layOut(withSortedKeys(value, 0), 0, 0, true);
}
