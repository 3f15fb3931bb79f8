import { createHash } from 'node:crypto';
import { hashPassword } from '#shared/python/crypt.ts';
import { endedLines } from '#shared/text/lines.ts';
import { fileParams } from '../../module/file-params.ts';
import { defineModule, fail } from '../../module/module.ts';
import { bool, choice, path, str } from '../../module/params.ts';
import { EditedFile } from './editing.ts';

const SCHEMES = [
  'apr_md5_crypt',
  'bcrypt',
  'ldap_sha1',
  'md5_crypt',
  'plaintext',
  'sha256_crypt',
  'sha512_crypt',
] as const;
const BY_PREFIX: Readonly<Record<string, string>> = {
  apr1: 'apr_md5_crypt',
  1: 'md5_crypt',
  5: 'sha256_crypt',
  6: 'sha512_crypt',
};

function sha1(password: string): string {
  return `{SHA}${createHash('sha1').update(password).digest('base64')}`;
}

function hashed(password: string, scheme: (typeof SCHEMES)[number]): string {
  if (scheme === 'plaintext') return password;
  // Apache only knows bcrypt under the name 2y.
  return scheme === 'ldap_sha1' ? sha1(password) : hashPassword(password, scheme, { ident: '2y' });
}

function verifies(password: string, stored: string): boolean {
  const [, ident, cost, salt] = /^\$(2[aby])\$(\d\d)\$([./\w]{22})/.exec(stored) ?? [];
  if (ident) return hashPassword(password, 'bcrypt', { ident, rounds: Number(cost), salt }) === stored;
  const [, id = '', rounds, text] = /^\$(apr1|[156])\$(?:rounds=(\d+)\$)?([./\dA-Za-z]*)\$/.exec(stored) ?? [];
  const scheme = BY_PREFIX[id];
  if (!scheme) return stored === password || stored === sha1(password);
  const again = hashPassword(password, scheme, {
    salt: text,
    rounds: Number(rounds ?? (scheme.startsWith('sha') ? 5000 : 1000)),
  });
  return again.split('$').at(-1) === stored.split('$').at(-1);
}

export default defineModule({
  name: 'community.general.htpasswd',
  summary: "Manage a user in a web server's password file.",
  notes: ['`des_crypt` is not supported.'],
  params: {
    path: path('The file.', { required: true, aliases: ['dest', 'destfile'] }),
    name: str('The user.', { required: true, aliases: ['username'] }),
    password: str('The password. A stored hash that fits it is kept.', { secret: true }),
    hash_scheme: choice('How a new password is stored.', SCHEMES, {
      default: 'apr_md5_crypt',
      aliases: ['crypt_scheme'],
    }),
    state: choice('Whether the user should be there.', ['present', 'absent'], { default: 'present' }),
    create: bool('Make the file if it is missing.', { default: true }),
    ...fileParams,
  },
  rules: { requiredIf: [['state', 'present', ['password']]] },

  async *converge(args, host) {
    const { path, name, password = '', hash_scheme: scheme } = args;
    if (/[:\r\n\t\0]/.test(name)) fail('a user name cannot hold a colon or a control character');
    if (scheme === 'plaintext' && /[\r\n]/.test(password)) fail('a plain password cannot hold a line end');
    const file = new EditedFile(host, path);
    const lines = endedLines(file.text);
    const isUser = (line: string): boolean => line.startsWith(`${name}:`);
    const index = lines.findIndex(isUser);
    const options = { ...args, diff: false } as const;
    if (args.state === 'absent') {
      const did = index < 0 ? `${name} not present` : `Remove ${name}`;
      return {
        msg: file.exists ? (yield* file.save(lines.filter((line) => !isUser(line)).join(''), did, options)).msg : did,
      };
    }
    file.requireUnless(args.create);
    let did = `${name} already present`;
    if (index < 0 || !verifies(password, lines[index]?.slice(name.length + 1).trimEnd() ?? '')) {
      const hash = hashed(password, scheme);
      if (index >= 0) lines[index] = `${name}:${hash}\n`;
      else lines.push(`${file.text === '' || file.text.endsWith('\n') ? '' : '\n'}${name}:${hash}\n`);
      did = file.exists ? `Add/update ${name}` : `Created ${path} and added ${name}`;
    }
    return { msg: (yield* file.save(lines.join(''), did, options)).msg };
  },
});
