import { dirname, join } from 'node:path';
import type { Host } from '../../host/host.ts';
import { findUser } from '../../module/accounts.ts';
import { ensureDirectory } from '../../module/ensure.ts';
import { asBytes, asText, ended, joinLines, readLines } from '../../module/lines.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, path, str } from '../../module/params.ts';
import { echo } from './echo.ts';
import { type PublicKey, parsePublicKey } from './ssh/keys.ts';

const params = {
  user: str('The user whose keys these are.', { required: true }),
  key: str('Public keys, one a line, or an `https://` or `file://` address that holds them.', { required: true }),
  state: choice('Whether the keys should be in the file.', ['present', 'absent'], { default: 'present' }),
  key_options: str('Options to put before each key, such as `no-pty,from="10.0.0.1"`.'),
  comment: str("A comment in place of each key's own."),
  exclusive: bool('Remove every other line of the file.', { default: false }),
  path: path("The file. The default is `.ssh/authorized_keys` in the user's home."),
  manage_dir: bool("Give the file's folder to the user, with mode 0700.", { default: true }),
  follow: bool('Write through a link in place of replacing it.', { default: false }),
  validate_certs: bool("Verify the certificate of a key's address.", { default: true }),
};

async function keyText(host: Host, { key, validate_certs }: Args<typeof params>): Promise<string> {
  if (key.startsWith('file://')) return host.readText(key.slice('file://'.length)) ?? fail(`${key} does not exist`);
  if (!key.startsWith('http')) return key;
  const response = await host.fetch({ url: key, validateCerts: validate_certs });
  if (response.status !== 200) fail(`Error getting key from: ${key}`, { status: response.status });
  return host.readText(response.file) ?? '';
}

function optionsOf({ options }: PublicKey): string[] {
  return options.match(/(?:"(?:\\.|[^"\\])*"|[^,"])+/g) ?? [];
}

function same(one: PublicKey, other: PublicKey): boolean {
  const options = (key: PublicKey): string => optionsOf(key).sort().join();
  return one.type === other.type && one.comment === other.comment && options(one) === options(other);
}

/** Ansible ends a key that has no comment with a space. */
function format(key: PublicKey): string {
  return `${key.options && `${optionsOf(key).join()} `}${key.type} ${key.blob} ${key.comment}\n`;
}

async function wantedKeys(host: Host, args: Args<typeof params>): Promise<PublicKey[]> {
  if (/[\r\n]/.test(`${args.key_options}${args.comment}`)) fail('key_options and comment cannot hold a line break');
  const lines = asBytes((await keyText(host, args)).replace(/^\uFEFF/, '')).split(/\r\n?|\n/);
  return lines
    .filter((line) => !/^[ \t]*(#|$)/.test(line))
    .map((line) => {
      const key = parsePublicKey(line) ?? fail(`invalid key specified: ${asText(line)}`);
      return {
        ...key,
        options: args.key_options === undefined ? key.options : asBytes(args.key_options),
        comment: args.comment === undefined ? key.comment : asBytes(args.comment),
      };
    });
}

export default defineModule({
  name: 'ansible.posix.authorized_key',
  summary: 'Add or remove the SSH keys that may log in as a user.',
  params,

  async *converge(args, host) {
    const wanted = await wantedKeys(host, args);
    const user = await findUser(host, args.user);
    const named = args.path ?? join(user?.home ?? fail(`Failed to lookup user ${args.user}`), '.ssh/authorized_keys');
    const keyfile = args.follow ? host.realPath(named) : named;
    host.manages(keyfile);
    const before = readLines(host, host.realPath(keyfile)) ?? [];

    // Lines by their key, or by their own place if they hold none.
    const entries = new Map<string | number, PublicKey | string>();
    for (const [index, line] of before.entries()) {
      const key = parsePublicKey(line);
      entries.set(key?.blob ?? index, key ?? ended(line));
    }
    let changed = false;
    for (const key of wanted) {
      const present = entries.get(key.blob);
      if (args.state === 'absent') changed = entries.delete(key.blob) || changed;
      else if (typeof present !== 'object' || !same(present, key)) {
        entries.delete(key.blob);
        entries.set(key.blob, key);
        changed = true;
      }
    }
    if (args.exclusive && args.state === 'present') {
      const kept = new Set<string | number>(wanted.map(({ blob }) => blob));
      for (const id of entries.keys()) if (!kept.has(id)) changed = entries.delete(id);
    }

    if (changed) {
      const owner = user ? { owner: String(user.uid), group: String(user.gid) } : { owner: args.user };
      const folder = dirname(keyfile);
      if (!args.manage_dir) yield* ensureDirectory(host, folder, { diff: false });
      else if (host.exists(dirname(folder)))
        yield* ensureDirectory(host, folder, { ...owner, mode: 0o700, diff: false });
      else yield { kind: 'mkdir', path: folder, attributes: { ...owner, mode: 0o700 }, diff: false };
      const content = joinLines(
        [...entries.values()].map((entry) => (typeof entry === 'string' ? entry : format(entry))),
      );
      yield { kind: 'write', path: keyfile, content, attributes: { ...owner, mode: 0o600 } };
    }
    return { ...echo(args), keyfile: named };
  },
});
