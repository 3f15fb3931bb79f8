import type { Host } from '../../../host/host.ts';
import { defineModule, fail } from '../../../module/module.ts';
import { type Args, bool, choice, path, str } from '../../../module/params.ts';
import { run } from '../../../module/run.ts';
import { download } from '../../network/download.ts';
import { answersTo, type KeyPart, keyWithId, normalId, readKeys } from '../openpgp.ts';
import { receiveKey } from './keyserver.ts';
import { UNATTENDED } from './tools.ts';

const params = {
  id: str("The key's id or fingerprint. With it, nothing is fetched once the key is there."),
  url: str('Where to fetch the key.'),
  data: str('The armoured key itself.'),
  file: path('A key file on the host.'),
  keyserver: str('An HKP server to fetch `id` from.'),
  keyring: path("The keyring to use in place of apt's own."),
  state: choice('Whether the key is trusted.', ['absent', 'present'], { default: 'present' }),
  validate_certs: bool("Verify the server's certificate.", { default: true }),
};

type KeyArgs = Args<typeof params>;

const FOLDER = '/etc/apt/trusted.gpg.d';

function trusted(host: Host, keyring: string | undefined): KeyPart[] {
  const parts = host.list(FOLDER).filter((name) => /\.(gpg|asc)$/.test(name));
  const files = keyring ? [keyring] : ['/etc/apt/trusted.gpg', ...parts.map((name) => `${FOLDER}/${name}`)];
  return files.flatMap((file) => readKeys(host.read(file) ?? Buffer.alloc(0))).flatMap((key) => key.parts);
}

/** An expired key counts as missing, so that its renewal is fetched. */
function isLive({ expires }: KeyPart): boolean {
  return expires * 1000 > Date.now();
}

async function material(host: Host, args: KeyArgs, id: string | undefined): Promise<Buffer> {
  if (args.keyserver)
    return receiveKey(
      host,
      args.keyserver,
      id ?? fail('Missing key_id, required with keyserver.'),
      args.validate_certs,
    );
  if (args.data) return Buffer.from(args.data);
  const file = args.url ? await download(host, args.url, { validateCerts: args.validate_certs }) : args.file;
  if (!file) fail('No key to add: give one of url, data, file and keyserver');
  return host.read(file) ?? fail(`${file} does not exist`);
}

function aptKey(host: Host, { keyring }: KeyArgs): string[] {
  const tool = host.which('apt-key') ?? fail('This host has no apt-key. Use deb822_repository with signed_by instead.');
  return [tool, ...(keyring ? ['--keyring', keyring] : [])];
}

export default defineModule({
  name: 'ansible.builtin.apt_key',
  summary: 'Add or remove a key that apt trusts.',
  notes: ['A change needs `apt-key`, which Debian 13 no longer has; use `deb822_repository` there.'],
  params,
  rules: { exclusive: [['data', 'file', 'keyserver', 'url']] },

  async *converge(args, host) {
    const given = args.id ? (normalId(args.id) ?? fail('Invalid key_id', { id: args.id })) : undefined;
    let content = given ? undefined : await material(host, args, undefined);
    const id = given ?? (content && readKeys(content)[0]?.parts[0].id) ?? fail('What was given holds no public key');
    const listed = (): string[] => [
      ...new Set(
        trusted(host, args.keyring)
          .filter(isLive)
          .map((part) => part.id.slice(-id.length)),
      ),
    ];
    const result = { id: args.id ?? id, key_id: id, short_id: id.slice(-8), fp: id.slice(-16), before: listed() };
    const matching = (): KeyPart[] => trusted(host, args.keyring).filter((part) => answersTo(part, id));

    if (args.state === 'absent') {
      if (matching().length === 0) return result;
      const done = yield* run([...aptKey(host, args), 'del', id], { env: UNATTENDED });
      if (done && matching().length > 0)
        fail(`apt-key did not remove ${id}. A subkey's id cannot be used for that.`, result);
      return { ...result, after: done && listed() };
    }
    if (matching().some(isLive)) return result;
    content ??= await material(host, args, id);
    const offered = keyWithId(readKeys(content), id) ?? fail(`What was given does not hold the key ${id}`, result);
    if (!offered.parts.some((part) => answersTo(part, id) && isLive(part))) fail(`The key ${id} has expired`, result);
    const done = yield* run([...aptKey(host, args), 'add', '-'], { stdin: content, env: UNATTENDED });
    return { ...result, after: done && listed() };
  },
});
