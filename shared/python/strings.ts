import { TowlineError } from '../source/error.ts';
import { limitCharacters } from './limits.ts';
import { characters } from './sequences.ts';

/** The body of a character class for Python's white space, which is not JavaScript's `\s`. */
export const SPACE = '\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000';
const ONE_SPACE = new RegExp(`[${SPACE}]`);
const WORDS = new RegExp(`[^${SPACE}]+`, 'g');
const BREAKS = '\\n-\\r\\x1c-\\x1e\\x85\\u2028\\u2029';
const LINES = new RegExp(`(?!$)([^${BREAKS}]*)(?:\\r\\n|[${BREAKS}]|$)`, 'g');

/** Python's `strip`, `lstrip` and `rstrip`. */
export function strip(text: string, marks: string | null = null, side: 'both' | 'left' | 'right' = 'both'): string {
  const items = marks === null ? text : characters(text);
  const drops = (index: number): boolean => {
    const item = items[index] as string;
    return marks === null ? ONE_SPACE.test(item) : marks.includes(item);
  };
  let [from, to] = [0, items.length];
  while (side !== 'right' && from < to && drops(from)) from++;
  while (side !== 'left' && from < to && drops(to - 1)) to--;
  return typeof items === 'string' ? items.slice(from, to) : items.slice(from, to).join('');
}

/** Python's `split`. With no separator, runs of white space separate. */
export function split(text: string, separator: string | null = null, most = -1): string[] {
  if (separator === '') throw new TowlineError('the separator is empty');
  if (separator !== null) {
    const parts = text.split(separator);
    return most < 0 || parts.length <= most ? parts : [...parts.slice(0, most), parts.slice(most).join(separator)];
  }
  const words: string[] = [];
  for (const word of text.matchAll(WORDS)) {
    if (words.length === most) return [...words, text.slice(word.index)];
    words.push(word[0]);
  }
  return words;
}

export function reversed(text: string): string {
  return [...text].reverse().join('');
}

export function rsplit(text: string, separator: string | null, most: number): string[] {
  return split(reversed(text), separator && reversed(separator), most)
    .map(reversed)
    .reverse();
}

export function splitLines(text: string, keepEnds = false): string[] {
  return Array.from(text.matchAll(LINES), (line) => line[keepEnds ? 0 : 1] as string);
}

/** Python's `replace`. A negative count means all. */
export function replace(text: string, old: string, replacement: string, count = -1): string {
  const parts = old === '' ? ['', ...text, ''] : text.split(old);
  const joints = count < 0 ? parts.length - 1 : Math.min(count, parts.length - 1);
  limitCharacters(joints * replacement.length);
  const head = parts.slice(0, joints + 1).join(replacement);
  return joints === parts.length - 1 ? head : head + old + parts.slice(joints + 1).join(old);
}

export function repeat(text: string, times: number): string {
  if (times <= 0 || text === '') return '';
  limitCharacters(text.length * times);
  return text.repeat(times);
}

/** Pads to a width in characters. `left` says how much of the padding goes before the text. */
export function pad(text: string, width: number, fill: string, left: (missing: number) => number): string {
  const missing = width - characters(text).length;
  return missing <= 0 ? text : repeat(fill, left(missing)) + text + repeat(fill, missing - left(missing));
}

export function center(text: string, width: number, fill = ' '): string {
  return pad(text, width, fill, (missing) => Math.floor(missing / 2) + (missing & width & 1));
}

export function capitalize(text: string): string {
  const [first = ''] = text;
  const [capital = '', ...others] = first.toUpperCase();
  return capital + others.join('').toLowerCase() + text.toLowerCase().slice(first.toLowerCase().length);
}

export function isLower(text: string): boolean {
  return /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);
}

export function isUpper(text: string): boolean {
  return /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);
}

export function join(parts: readonly string[], separator: string): string {
  limitCharacters(parts.reduce((total, part) => total + part.length + separator.length, 0));
  return parts.join(separator);
}
