import { join } from 'node:path';
import type { Command, Host } from '../../../host/host.ts';
import { fail } from '../../../module/module.ts';
import { ask, program } from '../../../module/run.ts';
import { option } from '../options.ts';

/** A line of a `.pub` or authorized_keys file, as sshd(8) describes it. */
export interface PublicKey {
  readonly options: string;
  readonly type: string;
  readonly blob: string;
  readonly comment: string;
}

const TYPE = String.raw`(?:sk-)?(?:ssh-(?:rsa|dss|ed25519|xmss)|rsa-sha2-\d+|(?:webauthn-sk-)?ecdsa-sha2-nistp\d+)(?:-cert-v01)?(?:@openssh\.com)?`;
const LINE = new RegExp(String.raw`^(?:((?:"(?:\\.|[^"\\])*"|[^\s"])+)[ \t]+)??(${TYPE})[ \t]+(\S+)(?:[ \t]+(.*))?$`);

export function parsePublicKey(line: string): PublicKey | undefined {
  const text = line.replace(/^[ \t]+|[\r\n]+$/g, '');
  const [, options = '', type, blob, comment = ''] = (!text.startsWith('#') && LINE.exec(text)) || [];
  return type && blob ? { options, type, blob, comment: comment.replace(/[ \t]+/g, ' ').replace(/ $/, '') } : undefined;
}

/** The length-prefixed strings of SSH's wire format, as far as they are whole. */
function fields(bytes: Buffer): Buffer[] {
  const found: Buffer[] = [];
  for (let at = 0; at + 4 <= bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at);
    if (end > bytes.length) break;
    found.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return found;
}

/** The algorithm that a key names inside itself. Nothing if it is no key. */
export function algorithmOf(blob: string): string | undefined {
  const parts = fields(Buffer.from(blob, 'base64'));
  return parts.length > 1 ? parts[0]?.toString() : undefined;
}

interface KeyFacts {
  /** As `ssh-keygen -t` takes it. */
  readonly type: string;
  readonly bits: number;
  readonly fingerprint: string;
}

/** What `ssh-keygen -l` tells. */
export async function describeKey(blob: string): Promise<KeyFacts> {
  const bytes = Buffer.from(blob, 'base64');
  const [name = '', first, second] = fields(bytes);
  const algorithm = name.toString();
  const family = /ecdsa|ed25519|rsa/.exec(algorithm)?.[0] ?? 'dsa';
  const modulus = family === 'rsa' ? second : first;
  const bits = /(?:rsa|dss)$/.test(algorithm)
    ? BigInt(`0x0${modulus?.toString('hex') ?? ''}`).toString(2).length
    : Number(/nistp(\d+)/.exec(algorithm)?.[1] ?? 256);
  const digest = (await import('node:crypto')).createHash('sha256').update(bytes).digest('base64');
  return {
    type: algorithm.startsWith('sk-') ? `${family}-sk` : family,
    bits,
    fingerprint: `SHA256:${digest.slice(0, -1)}`,
  };
}

/** What a private key in OpenSSH's own format (its PROTOCOL.key) shows without being opened. */
export function openHeader(text: string): { readonly blob: string; readonly encrypted: boolean } | undefined {
  const body = /^-----BEGIN OPENSSH PRIVATE KEY-----([^-]*)-----END/.exec(text)?.[1];
  const bytes = Buffer.from(body ?? '', 'base64').subarray('openssh-key-v1\0'.length);
  const [cipher, derivation, options] = fields(bytes);
  if (!cipher || !derivation || !options) return undefined;
  const [blob, secret] = fields(bytes.subarray(16 + cipher.length + derivation.length + options.length));
  return blob && secret && { blob: blob.toString('base64'), encrypted: cipher.toString() !== 'none' };
}

/** An ssh-keygen that has no terminal reads its passphrase from standard input, so that it is in no argument. */
export function keygen(host: Host, args: readonly string[], passphrase = ''): Command {
  if (/[\r\n]/.test(passphrase)) fail('a passphrase cannot hold a line break');
  return {
    argv: [program(host, 'setsid'), '-w', program(host, 'ssh-keygen'), '-q', ...args],
    env: { SSH_ASKPASS_REQUIRE: 'never', DISPLAY: '' },
    stdin: `${passphrase}\n${passphrase}\n`,
  };
}

interface KeyRequest {
  readonly type: string;
  readonly bits: number | undefined;
  readonly comment: string;
  readonly passphrase: string | undefined;
  /** As `ssh-keygen -m` takes it. */
  readonly format?: string | undefined;
}

/** Makes a pair in the task's scratch folder: ssh-keygen would follow a link where the key is meant to go. */
export async function generateKey(host: Host, request: KeyRequest): Promise<{ secret: string; public: string }> {
  const file = join(host.scratch(), 'new-key');
  const shape = ['-t', request.type, ...option('-b', request.bits), ...option('-m', request.format)];
  const { argv, ...rest } = keygen(host, [...shape, '-C', request.comment, '-f', file], request.passphrase);
  await ask(host, argv, rest);
  return { secret: host.readText(file) ?? '', public: host.readText(`${file}.pub`) ?? '' };
}
