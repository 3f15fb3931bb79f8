import { createHash } from 'node:crypto';

/* Enough of RFC 9580 to tell which keys a file holds, on hosts that have no GnuPG. No signature is verified here. */

export interface KeyPart {
  readonly fingerprint: string;
  /** 16 hex digits. */
  readonly id: string;
  /** In seconds since the epoch. */
  readonly expires: number;
}

export interface PublicKey {
  /** The primary key, then its subkeys. */
  readonly parts: readonly [KeyPart, ...KeyPart[]];
  readonly bytes: Buffer;
}

interface Packet {
  readonly tag: number;
  readonly body: Buffer;
  readonly whole: Buffer;
}

const [SIGNATURE, PRIMARY, SUBKEY] = [2, 6, 14];
const ARMOURED = /-----BEGIN PGP PUBLIC KEY BLOCK-----([\s\S]*?)-----END PGP PUBLIC KEY BLOCK-----/g;

export function isArmoured(content: Buffer): boolean {
  return content.includes('-----BEGIN PGP PUBLIC KEY BLOCK-----');
}

function binary(content: Buffer): Buffer {
  if (!isArmoured(content)) return content;
  const blocks = [...content.toString().matchAll(ARMOURED)].map(([, block = '']) =>
    block.replace(/^\s*(=.*|.*:.*)$/gm, ''),
  );
  return Buffer.concat(blocks.map((block) => Buffer.from(block, 'base64')));
}

/** A length of one, two or five octets, and where what it measures starts. */
function lengthAt(bytes: Buffer, at: number): [length: number, start: number] {
  const first = bytes.readUInt8(at);
  if (first < 192) return [first, at + 1];
  return first < 255
    ? [((first - 192) << 8) + bytes.readUInt8(at + 1) + 192, at + 2]
    : [bytes.readUInt32BE(at + 1), at + 5];
}

function* packets(bytes: Buffer): Generator<Packet> {
  for (let at = 0; at < bytes.length;) {
    const first = bytes.readUInt8(at);
    if (first < 0x80) throw new RangeError('not a packet');
    const legacy = first < 0xc0;
    const width = 1 << (first & 3);
    const [length, start] = legacy ? [bytes.readUIntBE(at + 1, width), at + 1 + width] : lengthAt(bytes, at + 1);
    const end = start + length;
    if (end > bytes.length) throw new RangeError('cut short');
    yield {
      tag: legacy ? (first >> 2) & 15 : first & 63,
      body: bytes.subarray(start, end),
      whole: bytes.subarray(at, end),
    };
    at = end;
  }
}

function identify(body: Buffer): Omit<KeyPart, 'expires'> {
  const modern = body.readUInt8(0) > 4;
  const head = Buffer.alloc(modern ? 5 : 3, 0x95 + body.readUInt8(0));
  head.writeUIntBE(body.length, 1, head.length - 1);
  const fingerprint = createHash(modern ? 'sha256' : 'sha1')
    .update(head)
    .update(body)
    .digest('hex')
    .toUpperCase();
  return { fingerprint, id: modern ? fingerprint.slice(0, 16) : fingerprint.slice(-16) };
}

/** A version 4 signature's hashed subpackets, by type. */
function subpackets(body: Buffer): Map<number, Buffer> {
  const found = new Map<number, Buffer>();
  for (let at = 6, end = 6 + body.readUInt16BE(4); at < end;) {
    const [length, start] = lengthAt(body, at);
    found.set(body.readUInt8(start) & 127, body.subarray(start + 1, start + length));
    at = start + length;
  }
  return found;
}

/** The newest of the owner's signatures says how long a key lives. */
function partOf([key, ...rest]: Packet[], owner: Packet | undefined): KeyPart {
  const { body } = key as Packet;
  const issuer = Buffer.from(identify(owner?.body ?? body).id, 'hex');
  const newest = rest
    .filter((packet) => packet.tag === SIGNATURE && packet.body[0] === 4 && packet.body.includes(issuer))
    .map((packet) => subpackets(packet.body))
    .sort((a, b) => (b.get(2)?.readUInt32BE() ?? 0) - (a.get(2)?.readUInt32BE() ?? 0))[0];
  const life = newest?.get(9)?.readUInt32BE();
  return { ...identify(body), expires: life ? body.readUInt32BE(1) + life : Number.POSITIVE_INFINITY };
}

function groupsOf(all: Iterable<Packet>, ...firstTags: number[]): Packet[][] {
  const groups: Packet[][] = [];
  for (const packet of all) {
    if (firstTags.includes(packet.tag)) groups.push([]);
    groups.at(-1)?.push(packet);
  }
  return groups;
}

/** The keys of a keyring or key file, binary or armoured. None if it is neither. */
export function readKeys(content: Buffer): PublicKey[] {
  try {
    return groupsOf(packets(binary(content)), PRIMARY).map((group) => ({
      parts: groupsOf(group, PRIMARY, SUBKEY).map((part) => partOf(part, group[0])) as [KeyPart, ...KeyPart[]],
      bytes: Buffer.concat(group.map(({ whole }) => whole)),
    }));
  } catch (error) {
    if (error instanceof RangeError) return [];
    throw error;
  }
}

/** A key's id or fingerprint as people write it, in the form that `answersTo` takes. Nothing if it is neither. */
export function normalId(written: string): string | undefined {
  const id = written.replace(/\s/g, '').replace(/^0x/i, '').toUpperCase();
  return /^([0-9A-F]{8}|[0-9A-F]{16,64})$/.test(id) ? id : undefined;
}

export function answersTo(part: KeyPart, id: string): boolean {
  return part.fingerprint.endsWith(id) || part.id.endsWith(id);
}

export function keyWithId(keys: readonly PublicKey[], id: string): PublicKey | undefined {
  return keys.find(({ parts }) => parts.some((part) => answersTo(part, id)));
}
