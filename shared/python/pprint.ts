import { Tuple, type Value } from '../values/value.ts';
import { repr } from './repr.ts';
import { length } from './sequences.ts';
import { splitLines } from './strings.ts';

const WIDTH = 80;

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
  if (!(value instanceof Tuple)) return flat;
  const closer = value.length === 1 ? ',)' : ')';
  const parts = value.map((item, index) =>
    layOut(item, indent + 1, index === value.length - 1 ? after + closer.length : 1, false),
  );
  return `(${parts.join(`,\n${' '.repeat(indent + 1)}`)}${closer}`;
}

/** Python's `pprint.pformat`. It does not know Ansible's lists and dicts, so it neither sorts nor folds them. */
export function prettyPrint(value: Value): string {
  return layOut(value, 0, 0, true);
}
