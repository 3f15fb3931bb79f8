import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compileRegex } from '#shared/python/regex.ts';
import { TowlineError } from '#shared/source/error.ts';

// Random patterns, each with a text and Python 3.12's search, sub and fullmatch; null where Python refuses the pattern.
const recorded = JSON.parse(readFileSync(new URL('regex.json', import.meta.url), 'utf8'));

function answers(pattern, text) {
  try {
    const regex = compileRegex(pattern);
    const match = regex.search(text);
    const groups = match ? [match.group(), ...match.groups()] : null;
    return [groups, regex.sub('<\\g<0>>', text).text, regex.fullMatch(text) !== undefined];
  } catch (error) {
    if (error instanceof TowlineError) return null;
    throw error;
  }
}

test('regular expressions behave as in Python', () => {
  expect(recorded.map(([pattern, text]) => [pattern, text, answers(pattern, text)])).toEqual(recorded);
});

test.each([
  ['deep groups', `${'('.repeat(20_000)}${')'.repeat(20_000)}`, ''],
  ['a long pattern', '.'.repeat(50_000), ''],
  ['deep backtracking', '(a|b)*$', 'a'.repeat(12_000_000)],
])("V8's limits end as a user's error: %s", (_, pattern, text) => {
  expect(() => compileRegex(pattern).search(text)).toThrow(TowlineError);
});
