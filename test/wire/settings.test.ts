import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diskFiles } from '#agent/project/disk-files.ts';
import { settingsJsonSchema } from '#shared/settings/json-schema.ts';
import { loadSettings } from '#shared/settings/load.ts';
import { ROOT, scratch } from '../support/towline.ts';

const load = (text) => loadSettings(diskFiles, scratch({ 'towline.yml': text }));

test("the published JSON Schema is the one that 'npm run docs' writes", () => {
  expect(JSON.parse(readFileSync(join(ROOT, 'docs/towline.schema.json'), 'utf8'))).toEqual(settingsJsonSchema());
});

test('a file with a BOM and CRLF, or with only a comment, loads', () => {
  expect(load('\ufeffmode: audit\r\nrestore: no\r\n')).toMatchObject({ mode: 'audit', restore: false });
  expect(load('grants:\n# - to: web\n').grants).toEqual([]);
  expect(load('# nothing yet\n').restore).toBe(true);
});

test.each([
  ['mode: audit\nschedule: daily\n', 2, /cron expression/],
  ['groups:\n  web:\n    mode: strict\n', 3, /groups\.web\.mode/],
  ['rollout:\n  waves: [1]\n  soak: soon\n', 3, /duration/],
  ['exports: [a]\nexports: [b]\n', 2, /twice/],
  ['ignore:\n- docs\n- "!docs/keep"\n', 3, /no ! before/],
  ['ignore: [/]\n', 1, /a path or a glob/],
  ['mode:\n', 1, /mode/],
  ['- a list\n', 1, /the file/],
])('a mistake is told by its line: %j', (text, line, message) => {
  expect(() => load(text)).toThrow(
    expect.objectContaining({ message: expect.stringMatching(message), at: expect.objectContaining({ line }) }),
  );
});
