import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readKeys } from '#agent/modules/packages/openpgp.ts';
import { fuzz } from '../support/fuzz.ts';

const fixture = (name) => readFileSync(new URL(`../contract/fixtures/${name}.asc`, import.meta.url));
const fingerprints = (content) => readKeys(content).map(({ parts }) => parts.map((part) => part.fingerprint));

// As `gpg --show-keys` prints them.
const FIRST = ['2305AE17BC0BE2B46BCA0914934AA4338F42691B', 'CDF78EA35B739C794BE3670192E08EF46D553428'];
const SECOND = ['9E3EDBC9F72A1FC4973632FA2BA4E549AE279FBC'];

test('keys are read armoured, with CRLF and headers, and binary', () => {
  const text = `${fixture('first')}${fixture('second')}`;
  const saved = `\ufeff${text.replaceAll('BLOCK-----\n\n', 'BLOCK-----\nComment: ours\n\n').replaceAll('\n', '\r\n')}`;
  const binary = Buffer.concat(readKeys(Buffer.from(text)).map(({ bytes }) => bytes));
  for (const content of [text, saved, binary]) expect(fingerprints(Buffer.from(content))).toEqual([FIRST, SECOND]);
});

test('the newest signature says when a key expires', () => {
  expect(readKeys(fixture('expired'))[0].parts[0].expires * 1000).toBe(Date.UTC(2020, 11, 31));
  expect(readKeys(fixture('renewed'))[0].parts[0].expires).toBe(Number.POSITIVE_INFINITY);
});

test('a damaged key is never taken for another one', async () => {
  const { bytes } = readKeys(fixture('first'))[0];
  const cut = fc.property(fc.nat(bytes.length), (length) =>
    fingerprints(bytes.subarray(0, length))
      .flat()
      .every((one) => FIRST.includes(one)),
  );
  await fuzz(cut, 100);
  expect(readKeys(Buffer.from('<html>Not found</html>'))).toEqual([]);
});
