import { dirname } from 'node:path';
import type { Host } from '../../host/host.ts';
import type { Write } from '../../module/change.ts';
import { attributesOf, ensureAbsent, ensureAttributes } from '../../module/ensure.ts';
import { fileParams } from '../../module/file-params.ts';
import { defineModule, fail, type Result } from '../../module/module.ts';
import { type Args, bool, choice, int, path, str } from '../../module/params.ts';
import { algorithmOf, describeKey, generateKey, keygen, openHeader, parsePublicKey } from './ssh/keys.ts';

const params = {
  path: path('The private key. The public one has `.pub` added.', { required: true }),
  state: choice('Whether the pair should exist.', ['present', 'absent'], { default: 'present' }),
  type: choice("The key's algorithm.", ['rsa', 'dsa', 'rsa1', 'ecdsa', 'ed25519'], { default: 'rsa' }),
  size: int('Its bits: 4096 for RSA and 256 for ECDSA unless given.'),
  comment: str("The public key's comment."),
  passphrase: str('What the private key is encrypted with.', { secret: true }),
  force: bool('Make a new pair each time.', { default: false }),
  regenerate: choice(
    'When an existing key is replaced: `partial_idempotence` if its type or size is wrong, `full_idempotence` also if it cannot be opened.',
    ['never', 'fail', 'partial_idempotence', 'full_idempotence', 'always'],
    { default: 'partial_idempotence' },
  ),
  private_key_format: choice("The private key's format.", ['auto', 'pkcs1', 'pkcs8', 'ssh'], { default: 'auto' }),
  backend: choice('Either way, `ssh-keygen` makes the key.', ['auto', 'cryptography', 'opensshbin'], {
    default: 'auto',
  }),
  ...fileParams,
};
type Arguments = Args<typeof params>;

/** By `private_key_format`: what `ssh-keygen -m` calls it, and its first line. */
const FORMATS = {
  auto: [undefined, /^/],
  ssh: [undefined, /^-+BEGIN OPENSSH /],
  pkcs1: ['PEM', /^-+BEGIN (RSA|DSA|EC) /],
  pkcs8: ['PKCS8', /^-+BEGIN (ENCRYPTED )?PRIVATE /],
} as const;

function sizeOf({ type, size }: Arguments): number {
  if (type === 'ed25519') return 256;
  const bits = size ?? { rsa: 4096, rsa1: 4096, dsa: 1024, ecdsa: 256 }[type];
  if (type === 'ecdsa' && ![256, 384, 521].includes(bits)) fail('An ECDSA key has 256, 384 or 521 bits');
  if (type === 'dsa' && bits !== 1024) fail('A DSA key has 1024 bits');
  if (type !== 'ecdsa' && bits < 1024) fail('An RSA key has at least 1024 bits');
  return bits;
}

/** The public half of a private key. Nothing if it is no key, or the passphrase is not its own. */
async function publicHalf(host: Host, secret: string, passphrase: string | undefined): Promise<string | undefined> {
  const header = openHeader(secret);
  if (header && header.encrypted !== Boolean(passphrase)) return undefined;
  if (header && !header.encrypted) return header.blob;
  const { rc, stdout } = await host.query(keygen(host, ['-y', '-f', host.stage(secret, 'old-key')], passphrase));
  return rc === 0 ? parsePublicKey(stdout)?.blob : undefined;
}

/** The public half of the existing key, if that key is to stay. */
async function keyToKeep(host: Host, secret: string | undefined, args: Arguments): Promise<string | undefined> {
  const { regenerate } = args;
  if (secret === undefined || args.force || regenerate === 'always') return undefined;
  const blob = await publicHalf(host, secret, args.passphrase);
  if (blob === undefined && regenerate !== 'full_idempotence')
    fail(
      'Unable to read the key: it is broken, or has another passphrase. To replace it, set regenerate: full_idempotence.',
    );
  if (blob === undefined || regenerate === 'never') return blob;
  const { type, bits } = await describeKey(blob);
  if (type === args.type && bits === sizeOf(args) && FORMATS[args.private_key_format][1].test(secret)) return blob;
  if (regenerate === 'fail')
    fail('Key has wrong type, size or format. To replace it, set regenerate: partial_idempotence.');
  return undefined;
}

export default defineModule({
  name: 'community.crypto.openssh_keypair',
  summary: 'Make an OpenSSH key pair.',
  params,

  async *converge(args, host) {
    const publicPath = `${args.path}.pub`;
    const size = sizeOf(args);
    if (host.stat(args.path)?.isDirectory()) fail(`${args.path} is a directory. Please specify a path to a file.`);
    let key = parsePublicKey(host.readText(host.realPath(publicPath)) ?? '');
    const result = async (): Promise<Result> => ({
      size,
      type: args.type,
      filename: args.path,
      fingerprint: key ? (await describeKey(key.blob)).fingerprint : '',
      public_key: key ? `${key.type} ${key.blob}` : '',
      comment: key?.comment ?? '',
    });
    if (args.state === 'absent') {
      for (const file of [args.path, publicPath]) yield* ensureAbsent(host, file, { diff: false });
      return result();
    }
    if (!host.exists(dirname(args.path))) fail(`The directory ${dirname(args.path)} does not exist`);

    const given = attributesOf(args);
    const write = (path: string, content: string, mode: number): Write => ({
      kind: 'write',
      path,
      content,
      attributes: { ...given, mode: args.mode ?? mode },
      unsafeWrites: args.unsafe_writes,
      diff: false,
    });
    const blob = await keyToKeep(host, host.readText(host.realPath(args.path)), args);
    if (blob === undefined) {
      const format = FORMATS[args.private_key_format][0];
      const pair = await generateKey(host, { ...args, bits: size, comment: args.comment ?? '', format });
      yield write(args.path, pair.secret, 0o600);
      yield write(publicPath, pair.public, 0o644);
      key = parsePublicKey(pair.public);
    } else {
      yield* ensureAttributes(host, args.path, { ...given, diff: false });
      const comment = args.comment ?? (key?.blob === blob ? key.comment : '');
      if (key?.blob === blob && key.comment === comment)
        yield* ensureAttributes(host, publicPath, { ...given, diff: false });
      else {
        key = { options: '', type: algorithmOf(blob) ?? '', blob, comment };
        yield write(
          publicPath,
          `${`${key.type} ${blob} ${comment}`.trim()}\n`,
          (host.stat(publicPath)?.mode ?? 0o644) & 0o7777,
        );
      }
    }
    return result();
  },
});
