import { TowlineError } from '../source/error.ts';
import { remembered } from '../text/remembered.ts';

/** The longest path that Linux takes. V8 cannot compile a pattern that is much longer. */
const MAX_LENGTH = 4096;

const compiled = new Map<string, RegExp>();

function literal(character: string): string {
  return `\\u{${character.codePointAt(0)?.toString(16)}}`;
}

function characterClass(text: string): string {
  const negated = text[1] === '!';
  const members = text.slice(negated ? 2 : 1, -1).replace(/(.)(?:-(.))?/gsu, (_, from: string, to?: string) => {
    if (to === undefined) return literal(from);
    return from <= to ? `${literal(from)}-${literal(to)}` : '';
  });
  return `[${negated ? '^' : ''}${members}]`;
}

function compile(pattern: string): RegExp {
  if (pattern.length > MAX_LENGTH) throw new TowlineError(`a pattern is over the limit of ${MAX_LENGTH} characters`);
  const runs = [''];
  for (const [token] of pattern.matchAll(/\[(?:!\]|!(?!\])|\]|(?![!\]]))[^\]]*\]|./gsu)) {
    if (token === '*') runs.push('');
    else runs[runs.length - 1] += token === '?' ? '.' : /^\[./s.test(token) ? characterClass(token) : literal(token);
  }
  const last = runs.length > 1 ? `.*${runs.pop()}` : '';
  // Each run between two stars takes its first match for good, so no pattern makes the search backtrack for long.
  const between = runs.slice(1).map((run, index) => `(?=(.*?${run}))\\${index + 1}`);
  return new RegExp(`^${runs[0]}${between.join('')}${last}$`, 'su');
}

/** Python's `fnmatchcase`: a shell pattern in which `*` also matches `/` and a leading dot. */
export function fnmatch(name: string, pattern: string): boolean {
  return remembered(compiled, pattern, () => compile(pattern)).test(name);
}
