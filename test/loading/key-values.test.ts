import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseKeyValues } from '#shared/playbook/key-values.ts';
import { quote, split } from '#shared/python/shlex.ts';
import { ParseError } from '#shared/source/error.ts';
import { sourceOf } from '#shared/values/value.ts';
import { fuzz } from '../support/fuzz.ts';
import recorded from './recorded.json';

const at = { file: 'f.yml', line: 3, column: 10 };

test.each(recorded.commands)('the command in %j is what Ansible ran', (text, command) => {
  expect(parseKeyValues(text, at, { commandLike: true }).get('_raw_params')).toBe(command);
});

test.each(recorded.values)('v=%s is what Ansible read', (text, value) => {
  expect(parseKeyValues(`v=${text} z=1`, at).get('v')).toBe(value);
});

test('spaces inside Jinja do not part arguments', () => {
  const pairs = parseKeyValues('a={{ x | d("p q") }}/y b={% if c %}d{% endif %}', at);
  expect([...pairs.values()].map(sourceOf)).toEqual(['{{ x | d("p q") }}/y', '{% if c %}d{% endif %}']);
  expect(pairs.get('a').at.column).toBe(12);
});

test('any text splits or is refused with its position', async () => {
  const pieces = fc.constantFrom(...'a¦=¦ ¦\n¦"¦\'¦\\¦{{¦}}¦{%¦%}¦{#¦\\x¦\\UFFFFFFFF¦creates='.split('¦'));
  const splits = (parts, commandLike) => {
    try {
      return parseKeyValues(parts.join(''), at, { commandLike }) instanceof Map;
    } catch (error) {
      return error instanceof ParseError && error.at === at;
    }
  };
  await fuzz(fc.property(fc.array(pieces, { maxLength: 14 }), fc.boolean(), splits), 5000);
});

test('pairs that are written out are read back', async () => {
  const text = fc.array(fc.constantFrom(...'aé= \n\t#,', '{{ a }}'), { maxLength: 8 }).map((parts) => parts.join(''));
  const value = fc.oneof(
    fc.tuple(text, fc.constantFrom('"', "'")).map(([inner, mark]) => [mark + inner + mark, inner]),
    fc.constantFrom('a', 'a=b', '{{ a | d("b c") }}', '{% if a %}b{% endif %}').map((bare) => [bare, bare]),
  );
  const property = fc.property(fc.array(value), fc.constantFrom(' ', '  ', '\n', ' \\\n'), (values, gap) => {
    const pairs = parseKeyValues(values.map(([written], index) => `k${index}=${written}`).join(gap), at);
    expect([...pairs].map(([key, raw]) => [key, sourceOf(raw)])).toEqual(
      values.map(([, read], index) => [`k${index}`, read]),
    );
  });
  await fuzz(property, 300);
});

test('shell words survive quoting and splitting', async () => {
  await fuzz(
    fc.property(fc.array(fc.string()), (words) => void expect(split(words.map(quote).join(' '))).toEqual(words)),
    100,
  );
});
