import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { encrypt } from '#shared/vault/cipher.ts';
import { passwordVault } from '#shared/vault/vault.ts';
import { evaluatorIn } from './setting.ts';

const KEY = { label: 'default', password: Buffer.from('key') };

function project(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'towline-lookups-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const variablesFile = 'variables.yml' in files ? 'variables.yml' : undefined;
  return { folder, ...evaluatorIn(folder, { vault: passwordVault([KEY]), variablesFile }) };
}

test('a password is made once, kept private, and secret', () => {
  const { folder, evaluate, secrets } = project();
  const password = evaluate("{{ lookup('password', 'keys/db length=30') }}");
  expect(password).toMatch(/^[\w.,:-]{30}$/);
  expect(evaluate("{{ lookup('password', 'keys/db') }}")).toBe(password);
  expect(readFileSync(join(folder, 'keys/db'), 'utf8')).toBe(`${password}\n`);
  expect([statSync(join(folder, 'keys')).mode & 0o777, statSync(join(folder, 'keys/db')).mode & 0o777]).toEqual([
    0o700, 0o600,
  ]);
  expect(secrets).toContain(password);
});

test('hashing a stored password keeps it, and stores the salt', () => {
  const { folder, evaluate } = project({ db: 'sesame\r\n' });
  const hashed = "{{ lookup('password', 'db encrypt=md5_crypt') }}";
  const [, , salt] = evaluate(hashed).split('$');
  expect(readFileSync(join(folder, 'db'), 'utf8')).toBe(`sesame salt=${salt}\n`);
  expect(evaluate(hashed)).toBe(evaluate(`{{ 'sesame' | password_hash('md5', '${salt}') }}`));
});

test.each([
  ["lookup('file', 'locked')", 'key = 1\n', 'key = 1'],
  ["lookup('ini', 'key', file='locked')", '[global]\nkey = 1\n', '1'],
  ["lookup('csvfile', 'key', file='locked')", 'key\t1\n', '1'],
  ["lookup('template', 'locked')", 'key = {{ 1 }}', 'key = 1'],
])('%s opens a vault and marks it as secret', (call, content, expected) => {
  const { evaluate, secrets } = project({ locked: encrypt(Buffer.from(content), KEY) });
  expect(evaluate(`{{ ${call} }}`)).toBe(expected);
  expect(secrets).not.toEqual([]);
});

test.each(["lookup('env', 'TOKEN')", "'$TOKEN' | expandvars"])('%s marks what was captured as secret', (call) => {
  const { evaluate, secrets } = evaluatorIn('/', { outside: { envIsSecret: true, env: () => 'sesame' } });
  expect([evaluate(`{{ ${call} }}`), secrets]).toEqual(['sesame', ['sesame']]);
});

test('vault_encrypted knows an inline vault', () => {
  const inline = encrypt(Buffer.from('hidden'), KEY).replace(/^/gm, '    ');
  const { evaluate } = project({ 'variables.yml': `open: shown\ndb:\n  password: !vault |\n${inline}` });
  expect(evaluate('{{ [db.password is vault_encrypted, open is vault_encrypted] }}')).toEqual([true, false]);
});

test('a vault value keeps bytes that are not UTF-8, as in Ansible', () => {
  const inline = encrypt(Buffer.from('caf\xe9', 'latin1'), KEY).replace(/^/gm, '  ');
  const { evaluate } = project({ 'variables.yml': `word: !vault |\n${inline}` });
  expect(evaluate('{{ word | b64encode }}')).toBe('Y2Fm6Q==');
});

test('tables saved with a byte order mark and CRLF read as clean ones', () => {
  const { evaluate } = project({ 'a.ini': '\ufeff[global]\r\nkey = é\r\n', 'a.csv': '\ufeffkey,é\r\n' });
  expect(evaluate("{{ lookup('ini', 'key file=a.ini') }}{{ lookup('csvfile', 'key file=a.csv delimiter=,') }}")).toBe(
    'éé',
  );
});

test('filetree lists a link and does not follow it', () => {
  const { folder, evaluate } = project();
  symlinkSync('.', join(folder, 'loop'));
  const [entry, ...others] = evaluate("{{ q('filetree', playbook_dir) }}");
  expect([entry.get('path'), entry.get('state'), entry.get('src'), others]).toEqual(['loop', 'link', '.', []]);
});

test('url sends its headers and login, and fails on an error', async () => {
  // The lookup blocks this process, so the server is another.
  const script = `require('http').createServer((q, a) => a.writeHead(q.url === '/' ? 200 : 404).end(q.headers.note + '\\n' + q.headers.authorization))
    .listen(0, '127.0.0.1', function () { console.log(this.address().port) })`;
  const server = spawn(process.execPath, ['-e', script]);
  onTestFinished(() => void server.kill());
  const url = `http://127.0.0.1:${Number(await once(server.stdout, 'data'))}/`;
  const { evaluate } = project();
  const options = "headers={'Note': 'hi'}, username='a', password='b', force_basic_auth=true, use_proxy=false";
  expect(evaluate(`{{ q('url', '${url}', ${options}) }}`)).toEqual(['hi', 'Basic YTpi']);
  expect(() => evaluate(`{{ q('url', '${url}missing', use_proxy=false) }}`)).toThrow(/404/);
});

test.each([
  'range(20) | permutations',
  'range(60) | combinations(30)',
  'range(1000) | product(repeat=4)',
  "q('sequence', 'count=1000000000')",
  "lookup('pipe', 'head -c 268435457 /dev/zero')",
  "lookup('password', '/dev/null length=1000000000')",
])('%s is refused at once', (expression) => {
  expect(() => project().evaluate(`{{ ${expression} }}`)).toThrow(/limit/);
});
