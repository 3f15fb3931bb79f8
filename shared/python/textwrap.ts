import { TowlineError } from '../source/error.ts';
import { strip } from './strings.ts';

const GAP = '[\\t-\\r ]';
const WORD = '[\\p{L}\\p{N}_]';
const LETTER = '[\\p{L}\\p{Nl}\\p{No}_]';
const WORD_END = `[\\p{L}\\p{N}_!"'&.,?]`;
const DASH = `-{2,}(?=${WORD})`;
const AFTER_HYPHEN = `-(?:(?<=${LETTER}{2}-)|(?<=${LETTER}-${LETTER}-))(?=${LETTER}-?${LETTER})`;

function chunksOf(text: string, atHyphens: boolean): string[][] {
  const word = `[^\\t-\\r ]+?(?:${AFTER_HYPHEN}|(?=${GAP}|$)|(?<=${WORD_END})(?=${DASH}))`;
  const pattern = atHyphens ? `${GAP}+|(?<=${WORD_END})${DASH}|${word}` : `${GAP}+|[^\\t-\\r ]+`;
  return Array.from(text.matchAll(new RegExp(pattern, 'gu')), ([chunk]) => [...chunk]);
}

function isBlank(chunk: readonly string[] | undefined): boolean {
  return chunk !== undefined && strip(chunk.join('')) === '';
}

/** Python's `textwrap.wrap`, with white space left as it is. */
export function wrap(text: string, width: number, breaksWords: boolean, atHyphens: boolean): string[] {
  if (width <= 0) throw new TowlineError('the width must be over zero');
  const waiting = chunksOf(text, atHyphens).reverse();
  const lines: string[] = [];
  while (waiting.length > 0) {
    if (lines.length > 0 && isBlank(waiting.at(-1))) waiting.pop();
    const line: string[][] = [];
    let room = width;
    for (let next = waiting.at(-1); next && next.length <= room; next = waiting.at(-1)) {
      room -= next.length;
      line.push(waiting.pop() as string[]);
    }
    const long = waiting.at(-1);
    if (long && long.length > width) {
      const hyphen = atHyphens ? long.slice(0, room).lastIndexOf('-') : -1;
      const cut = hyphen > 0 && long.slice(0, hyphen).some((mark) => mark !== '-') ? hyphen + 1 : room;
      if (breaksWords) line.push(long.splice(0, cut));
      else if (line.length === 0) line.push(waiting.pop() as string[]);
    }
    if (isBlank(line.at(-1))) line.pop();
    if (line.length > 0) lines.push(line.flat().join(''));
  }
  return lines;
}
