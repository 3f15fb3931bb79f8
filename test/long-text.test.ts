import { expect, test } from 'vitest';
import { diskParseCache } from '#agent/project/parse-cache.ts';
import { toJson } from '#shared/python/json.ts';
import { scratch } from './support/towline.ts';

// As much as a command may print. V8 would abort this process, and so fail the run.
const text = Buffer.alloc(256 * 2 ** 20, 'x').toString();

test('a text of 256 MiB is written as JSON', { timeout: 120_000 }, () => {
  expect(toJson(text).length).toBe(text.length + 2);
});

test('a file of 256 MiB goes through the parse cache', { timeout: 120_000 }, () => {
  expect(diskParseCache(scratch()).through(text, () => 'parsed')).toBe('parsed');
});
