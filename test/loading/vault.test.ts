import { readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { diskFiles } from '#agent/project/disk-files.ts';
import { diskParseCache } from '#agent/project/parse-cache.ts';
import { openProject } from '#shared/project/open.ts';
import { Secret } from '#shared/values/value.ts';
import { encrypt } from '#shared/vault/cipher.ts';
import { NO_VAULT, passwordVault } from '#shared/vault/vault.ts';
import { loadYaml } from '#shared/yaml/load.ts';
import { scratch, towline } from '../support/towline.ts';
import made from './vaults.json';

const key = { label: 'default', password: Buffer.from(made.password) };
const vault = passwordVault([{ label: 'other', password: Buffer.from('wrong') }, key]);

test('opens what ansible-vault made, also after Windows saved it', () => {
  expect(vault.open(made.plain).toString()).toBe('é secret\n');
  expect(vault.open(`\ufeff${made.labelled.replaceAll('\n', '\r\n')}`).toString()).toBe('0123456789abcdef');
});

test('with the same salt, writes the bytes that ansible-vault wrote', () => {
  expect(encrypt(Buffer.from('fixed'), key, Buffer.from('pepper'))).toBe(made.salted);
});

test('refuses an altered or shortened vault, and another id when ids must match', () => {
  expect(() =>
    vault.open(
      made.plain.replace(/3(\d)\n$/, (_, digit) => `3${(Number(digit) + 1) % 10}\n`).replace(/6\d\n$/, '30\n'),
    ),
  ).toThrow('Decryption failed');
  expect(() => vault.open(made.plain.slice(0, 100))).toThrow('damaged');
  expect(() => passwordVault([key], true).open(made.labelled)).toThrow("id 'prod'");
});

test('an inline value needs its password only when it is read', () => {
  const text = `a: 1\nb: !vault |\n${made.plain.replace(/^(?=.)/gm, '  ')}`;
  const read = (opener) => loadYaml(text, { file: 'f.yml', trusted: true, vault: opener }).get('b');
  expect(read(vault).open()).toBe('é secret\n');
  expect(read(NO_VAULT).open).toThrow('no password');
});

test('each variable of an encrypted file is a secret, and none is cached', () => {
  const [folder, cache] = [scratch({ 'v.yml': encrypt(Buffer.from('a: 1'), key) }), scratch()];
  const secret = openProject(diskFiles, vault, { cache: diskParseCache(cache) })
    .readVariables(`${folder}/v.yml`)
    .get('a');
  expect(secret).toBeInstanceOf(Secret);
  expect(secret.open()).toBe(1n);
  expect(readdirSync(cache)).toEqual([]);
});

test('the command encrypts, edits, rekeys and decrypts', async () => {
  const cwd = scratch({
    a: 'one\n',
    pw: 'old\n',
    'new-client': '#!/bin/sh\necho "for $2"',
    editor: '#!/bin/sh\necho two >> "$1"',
  });
  const run = async (line) =>
    expect((await towline(['vault', ...line.split(' ')], { cwd, env: { EDITOR: `${cwd}/editor` } })).stderr).toBe('');
  await run('encrypt a --vault-password-file pw');
  await run('edit a --vault-pass-file pw');
  await run('rekey a --vault-id pw --new-vault-id prod@new-client');
  expect(
    passwordVault([{ label: 'prod', password: Buffer.from('for prod') }], true)
      .open(readFileSync(`${cwd}/a`, 'utf8'))
      .toString(),
  ).toBe('one\ntwo\n');
  await run('decrypt a --vault-id prod@new-client');
  expect(readFileSync(`${cwd}/a`, 'utf8')).toBe('one\ntwo\n');
  expect(statSync(`${cwd}/a`).mode & 0o777).toBe(0o600);
});

test('a wrong password for one file leaves them all encrypted', async () => {
  const cwd = scratch({
    a: made.plain,
    b: encrypt(Buffer.from('x'), { label: 'default', password: Buffer.from('other') }),
  });
  const { code, stderr } = await towline(['vault', 'decrypt', 'a', 'b'], { cwd, input: `${made.password}\n` });
  expect([code, stderr]).toEqual([1, expect.stringContaining('b:1:1: Decryption failed')]);
  expect(readFileSync(`${cwd}/a`, 'utf8')).toBe(made.plain);
});
