import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { unifiedLines } from '#shared/events/unified.ts';
import { matchingBlocks } from '#shared/python/difflib.ts';

// Random pairs of texts, each with a context size and the hunks of Python's difflib.unified_diff.
const recorded = JSON.parse(readFileSync(new URL('difflib.json', import.meta.url), 'utf8'));

test('a diff has the hunks that Python gives', () => {
  const hunks = (before, after, context) => `${unifiedLines({ before, after }, context).slice(2).join('\n')}\n`;
  expect(recorded.map((row) => [...row.slice(0, 3), hunks(...row)])).toEqual(recorded);
});

test('a search that runs out of effort finds fewer blocks, all of them true', () => {
  const first = Array.from({ length: 100 }, (_, index) => `${index}`);
  const second = first.map((line, index) => (index % 10 ? line : 'other'));
  const blocks = matchingBlocks(first, second, 300);
  expect(blocks.length).toBeGreaterThan(0);
  expect(blocks.length).toBeLessThan(matchingBlocks(first, second, Infinity).length);
  for (const { a, b, size } of blocks) expect(first.slice(a, a + size)).toEqual(second.slice(b, b + size));
});
