import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LAUNCHER } from '#shared/program.ts';
import { encrypt } from '#shared/vault/cipher.ts';
import { unlock } from '#shared/vault/vault.ts';
import { AGENT_HEADERS } from '#shared/wire/protocol.ts';
import { serve } from './support/http.ts';
import { scratch, towline } from './support/towline.ts';

const KEY = { label: 'default', password: Buffer.from('old') };
const FILES = {
  old: 'old',
  new: 'new',
  small: encrypt(Buffer.from('a: 1\n'), KEY),
  large: encrypt(Buffer.alloc(20_000), KEY),
  'ansible.cfg': '[defaults]\nvault_password_file = old\n',
  'failing-editor': '#!/bin/sh\necho typed >> "$1"; cp "$1" "$1~"; exit 1\n',
};

/** Runs a line of shell in a project, with no terminal to fall back on. */
function shell(line) {
  const cwd = scratch(FILES);
  const script = `towline() { "${process.execPath}" "${LAUNCHER}" "$@"; }; ${line}`;
  const env = { ...process.env, TMPDIR: cwd, TOWLINE_AGENT_DIR: join(cwd, 'agent') };
  return new Promise((resolve) => {
    execFile('setsid', ['-w', 'bash', '-o', 'pipefail', '-c', script], { cwd, env }, (error, _, stderr) =>
      resolve({ code: error?.code ?? 0, stderr, cwd }),
    ).stdin.end();
  });
}

test.each([
  ['towline doc > /dev/full', /output could not be written: ENOSPC/],
  ['towline vault decrypt small --output - > /dev/full', /output could not be written: ENOSPC/],
  [String.raw`towline status $'--\e[2J'`, /unknown option '--\\x1b\[2J'/],
  ['towline inventory --list -e @/dev/zero', /larger than the limit of 500 MiB/],
  ['mkdir gone; cd gone; rmdir ../gone; towline inventory --list', /current folder no longer exists/],
  ['towline agent join - < /dev/zero', /larger than the limit of 1 MiB/],
  ['towline login localhost < /dev/zero', /longer than the limit of 1 MiB/],
  [`printf '%1048576s\\n' x | towline login localhost`, /longer than the limit of 1 MiB/],
  ['echo secret | towline vault encrypt_string -J', /no terminal to ask on/],
  // A limit on the size of files stands in for a full disk.
  ['trap "" XFSZ; ulimit -f 20; towline vault rekey small large --new-vault-id new', /no file was changed/],
])('%s fails with a clear word, and changes no file', async (line, message) => {
  const { code, stderr, cwd } = await shell(line);
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(Object.fromEntries(readdirSync(cwd).map((name) => [name, readFileSync(join(cwd, name), 'utf8')]))).toEqual(
    FILES,
  );
});

test.each(['--help', 'agent --help', 'vault view large'])('towline %s does not mind a closed pipe', async (words) => {
  expect(await shell(`exec 3> >(true); wait $!; towline ${words} >&3`)).toMatchObject({ code: 0, stderr: '' });
});

test('what was typed into an editor that then fails is kept, and only encrypted', async () => {
  const { stderr, cwd } = await shell('EDITOR=./failing-editor towline vault edit small');
  const kept = /kept, encrypted, in (.*)\./.exec(stderr)[1];
  expect(String(unlock(readFileSync(kept, 'utf8'), [KEY]).plain)).toBe('a: 1\ntyped\n');
  expect([readdirSync(join(kept, '..')), readFileSync(join(cwd, 'small'), 'utf8')]).toEqual([['small'], FILES.small]);
});

test.each([
  ['cut short', (response) => response.setHeader(AGENT_HEADERS.version, '1').end('{"items": [')],
  ["another program's", (response) => response.end('{"status": "ok"}')],
  ["a proxy's", (response) => response.writeHead(502).end('{"message": "no upstream"}')],
])('an answer that is %s is told as such', async (_, answer) => {
  const env = {
    TOWLINE_URL: await serve((_request, response) => answer(response)),
    TOWLINE_TOKEN: `tlo_${'a'.repeat(43)}`,
  };
  const { code, stderr } = await towline(['status'], { env });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^\[ERROR\].*not as a Towline server does\n$/)]);
});
