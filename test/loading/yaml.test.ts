import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diskParseCache, forgetParsed } from '#agent/project/parse-cache.ts';
import { ParseError } from '#shared/source/error.ts';
import { positionOf } from '#shared/source/position.ts';
import { Template } from '#shared/values/value.ts';
import { loadYaml } from '#shared/yaml/load.ts';
import { fuzz } from '../support/fuzz.ts';
import { scratch } from '../support/towline.ts';
import { describeValue } from './describe.ts';
import recorded from './yaml-values.json';

const load = (text, options = {}) => loadYaml(text, { file: 'f.yml', trusted: true, ...options });

function refusal(text) {
  try {
    load(text);
  } catch (error) {
    expect(error).toBeInstanceOf(ParseError);
    return `${error.at.line}: ${error.message} ${error.hint}`;
  }
}

// The recorder prints the values on which the two disagree, and leaves them out of this sample.
test('values are read, or refused, as ansible-core 2.20 was recorded to', () => {
  const ours = recorded.map(([text]) => [
    text,
    refusal(`v: ${text}`) ? null : describeValue(load(`v: ${text}`).get('v')),
  ]);
  expect(ours).toEqual(recorded);
});

test('keys, items and templates know where they were written', () => {
  const top = load('a:\n  - x\n  - "{{ y }}"\nb: |\n    {{ z }}\n');
  expect(positionOf(top, 'b')).toMatchObject({ file: 'f.yml', line: 4, column: 1 });
  expect(positionOf(top.get('a'), 1)).toMatchObject({ line: 3, column: 5 });
  expect(top.get('a')[1].at).toMatchObject({ line: 3, column: 6 });
  expect(top.get('b').at).toMatchObject({ line: 5, column: 5 });
});

test('only trusted text becomes a template', () => {
  expect(load('"{{ a }}"')).toBeInstanceOf(Template);
  expect(load('"{{ a }}"', { trusted: false })).toBe('{{ a }}');
  expect(load('!unsafe ["{{ a }}"]')).toEqual(['{{ a }}']);
});

test("valid JSON is read by JSON's rules, unless that is turned off", () => {
  expect([load('[1e2]'), load('[1e2]', { neverJson: true })]).toEqual([[100], ['1e2']]);
});

test('a byte order mark and CRLF change nothing', () => {
  const text = '---\na: |\n  x\n  y\nb: "p\n  q"\n';
  expect(load(`\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(load(text));
});

test('a repeated key is reported, and the last wins', () => {
  const seen = [];
  expect(load('a: 1\na: 2', { onDuplicate: (key, at) => seen.push([key, at.line]) }).get('a')).toBe(2n);
  expect(seen).toEqual([['a', 2]]);
});

const bomb = Array.from({ length: 12 }, (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`);

test.each([
  ['a: 1\nb: {{ x }}', /^2: .*quote it/],
  ['a: 1\nb: {{ x }}/y', /^2: .*quote it/],
  ['- {{ x | default("a") }} b', /^1: .*quote it/],
  ['a:\n\tb: 1', /^2: .*spaces, not tabs/],
  ['a: 1\n---\nb: 2', /^3: a second YAML document/],
  ['a: &a [*a]', /refers to a value that holds it/],
  [`a0: &a0 x\n${bomb.join('\n')}`, /aliases expand/],
  ['['.repeat(100_000), /nested more than 200/],
  [`${'['.repeat(201)}1${']'.repeat(201)}`, /nested more than 200/],
  ['a: 2023-02-30', /not a valid date/],
])('refuses %#', (text, message) => expect(refusal(text)).toMatch(message));

test.each(['*hunter2', '!hunter2 x', '"a" hunter2', '|hunter2', '"\\hunter2"', '&hunter2#'])(
  'the message for %s does not quote it',
  (value) => {
    expect(refusal(`password: ${value}`)).not.toContain('unter2');
  },
);

test('any text loads or is refused with a position', async () => {
  const pieces = fc.constantFrom(
    ...'a¦1¦: ¦- ¦? ¦\n¦\n  ¦ ¦\t¦[¦]¦{¦}¦,¦"¦\'¦\\¦|¦>2¦&a ¦*a¦!unsafe ¦<<¦#¦---\n¦%'.split('¦'),
  );
  await fuzz(
    fc.property(fc.array(pieces, { maxLength: 14 }), (parts) => void refusal(parts.join(''))),
    3000,
  );
});

describe('the parse cache', () => {
  const text = 'a: [1.0, "{{ b }}", !unsafe "{{ c }}"]\n';

  test('gives what parsing gives, without parsing, from a private folder', () => {
    const folder = join(scratch(), 'yaml');
    const first = load(text, { cache: diskParseCache(folder) });
    const cache = { through: (source) => diskParseCache(folder).through(source, () => expect.unreachable()) };
    expect(load(text, { cache })).toEqual(first);
    expect(statSync(folder).mode & 0o077).toBe(0);
  });

  test('forgets a file that is being encrypted', () => {
    const folder = scratch();
    load(text, { cache: diskParseCache(folder) });
    forgetParsed(Buffer.from(text), folder);
    expect(readdirSync(folder)).toEqual([]);
  });

  test('survives a damaged entry', () => {
    const folder = scratch();
    load(text, { cache: diskParseCache(folder) });
    writeFileSync(join(folder, readdirSync(folder)[0]), '["');
    expect(load(text, { cache: diskParseCache(folder) })).toEqual(load(text));
  });
});
