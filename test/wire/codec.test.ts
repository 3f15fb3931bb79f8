import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { repr } from '#shared/python/repr.ts';
import { TowlineError } from '#shared/source/error.ts';
import { positionOf } from '#shared/source/position.ts';
import { OMIT, Secret, Template, tuple, Undefined, Withheld } from '#shared/values/value.ts';
import { decodeData, decodeTrusted, encode } from '#shared/wire/codec.ts';
import { loadYaml } from '#shared/yaml/load.ts';
import { fuzz } from '../support/fuzz.ts';

const sent = (encoded) => JSON.parse(JSON.stringify(encoded));

const scalar = fc.oneof(
  fc.constant(null),
  fc.boolean(),
  fc.bigInt(),
  fc.integer().map(BigInt),
  fc.double(),
  fc.string({ unit: 'binary' }),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie('value')),
    fc.array(tie('value')).map(tuple),
    fc.array(fc.tuple(scalar, tie('value'))).map((entries) => new Map(entries)),
  ),
}));

test('data keeps its types and its order', async () => {
  await fuzz(
    fc.property(value, (given) => repr(decodeData(sent(encode(given)))) === repr(given)),
    300,
  );
});

test('a project value keeps its templates, secrets, dates and places under another root', () => {
  const text = 'port: 1.0\nname: "{{ a }}"\nlist:\n  - 2024-02-29\n  - 2024-02-29 10:00:00+02:00\n';
  const given = loadYaml(text, { file: '/from/vars/x.yml', trusted: true });
  given
    .set('key', new Secret(() => 'k'))
    .set('held', new Withheld('why', 'hint', 'db1'))
    .set('omit', OMIT)
    .set('dir', '/from/inventory');
  const got = decodeTrusted(sent(encode(given, '/from')), '/to');
  expect(got.get('name')).toEqual(new Template('{{ a }}', { ...given.get('name').at, file: '/to/vars/x.yml' }));
  expect([got.get('port'), got.get('key').open(), got.get('held'), got.get('dir')]).toEqual([
    1,
    'k',
    given.get('held'),
    '/to/inventory',
  ]);
  expect(got.get('omit')).toBe(OMIT);
  expect(got.get('list')).toEqual(given.get('list'));
  expect(positionOf(got.get('list'), 1)).toMatchObject({ file: '/to/vars/x.yml', line: 5 });
});

test.each(
  [
    { template: '{{ 1 }}' },
    [{ dict: ['a', { list: [{ template: '{{ 1 }}' }] }] }],
    { secret: 'x' },
    { withheld: 'x' },
    { omit: true },
    { inProject: '/x' },
    { dict: [[], 1] },
    { dict: 'ab' },
    { int: '0x10' },
    JSON.parse(`${'['.repeat(300)}${']'.repeat(300)}`),
  ].map((encoded) => [encoded]),
)('what a host sends is data or is refused: %#', (encoded) => {
  expect(() => decodeData(encoded)).toThrow(TowlineError);
});

const FORMS = ['dict', 'list', 'tuple', 'int', 'float', 'date', 'object', 'str', 'repr', 'at', 'places'];
const SIGNED_FORMS = ['template', 'inProject', 'secret', 'withheld', 'undefined', 'omit'];
const { damaged } = fc.letrec((tie) => ({
  damaged: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      fc.jsonValue({ maxDepth: 0 }),
      fc.stringMatching(/^-?\d{0,20}$|^\d{4}-[01]\d-[0-3]\d(T\d\d:\d\d(\+\d\d:\d\d)?)?$/),
    ),
    fc.array(tie('damaged'), { maxLength: 4 }),
    fc.dictionary(fc.constantFrom(...FORMS, ...SIGNED_FORMS), tie('damaged'), { maxKeys: 1 }),
    fc.dictionary(fc.constantFrom(...FORMS), tie('damaged'), { maxKeys: 3 }),
  ),
}));

function isInert(given) {
  if (given instanceof Map || Array.isArray(given)) return [...given].every(isInert);
  return given !== OMIT && ![Template, Secret, Withheld, Undefined].some((kind) => given instanceof kind);
}

test('whatever a host sends is refused clearly, or is inert data that can be stored and read again', async () => {
  const outcomes = new Set();
  const property = fc.property(damaged, (encoded) => {
    let decoded: unknown;
    try {
      decoded = decodeData(sent(encoded));
    } catch (error) {
      outcomes.add('refused');
      return error instanceof TowlineError;
    }
    outcomes.add('read');
    return isInert(decoded) && repr(decodeData(sent(encode(decoded)))) === repr(decoded);
  });
  await fuzz(property, 2000);
  expect(outcomes.size).toBe(2);
}, 600_000);
