import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseKeyValues } from '#shared/playbook/key-values.ts';
import { quote, split } from '#shared/python/shlex.ts';
import { ParseError } from '#shared/source/error.ts';
import { sourceOf } from '#shared/values/value.ts';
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

test('any text splits or is refused with its position', () => {
  const pieces = fc.constantFrom(...'a¦=¦ ¦\n¦"¦\'¦\\¦{{¦}}¦{%¦%}¦{#¦\\x¦\\UFFFFFFFF¦creates='.split('¦'));
  const splits = (parts, commandLike) => {
    try {
      return parseKeyValues(parts.join(''), at, { commandLike }) instanceof Map;
    } catch (error) {
      return error instanceof ParseError && error.at === at;
    }
  };
  fc.assert(fc.property(fc.array(pieces, { maxLength: 14 }), fc.boolean(), splits), { seed: 1, numRuns: 5000 });
});

test('shell words survive quoting and splitting', () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (words) => void expect(split(words.map(quote).join(' '))).toEqual(words)),
    { seed: 1 },
  );
});
