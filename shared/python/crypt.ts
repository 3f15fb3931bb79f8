import { hash } from 'node:crypto';
import type * as Bcrypt from 'bcryptjs';
import { TowlineError } from '../source/error.ts';
import { remembered } from '../text/remembered.ts';
import { Random } from './random.ts';

// crypt(3)'s formats, as passlib writes them. SHA-crypt follows Ulrich Drepper's specification; the npm package for it
// gives wrong hashes when the password's length is a multiple of the digest's.

const ALPHABET = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const MAX_PASSWORD_BYTES = 4096;
const NOTHING = Buffer.alloc(0);

interface CryptOptions {
  readonly salt?: string | undefined;
  readonly rounds?: number | undefined;
  /** bcrypt's version, such as `2y`. */
  readonly ident?: string | undefined;
}

interface Scheme {
  readonly saltSize: number;
  readonly rounds: readonly [least: number, usual: number, most: number];
  hash(password: Buffer, salt: string, rounds: number, ident: string | undefined): string;
}

function digest(algorithm: string, ...parts: Buffer[]): Buffer {
  return hash(algorithm, Buffer.concat(parts), 'buffer');
}

function stretch(algorithm: string, start: Buffer, password: Buffer, salt: Buffer, rounds: number): Buffer {
  // A round's input depends on its number modulo 2, 3 and 7, so 42 buffers with a gap for the last digest serve all.
  const inputs = Array.from({ length: 42 }, (_, round) => {
    const middle = [round % 3 ? salt : NOTHING, round % 7 ? password : NOTHING];
    return Buffer.concat(round % 2 ? [password, ...middle, start] : [start, ...middle, password]);
  });
  let last = start.toString('binary');
  for (let round = 0; round < rounds; round++) {
    const input = inputs[round % 42] as Buffer;
    input.write(last, round % 2 ? input.length - start.length : 0, 'binary');
    last = hash(algorithm, input, 'binary');
  }
  return Buffer.from(last, 'binary');
}

/** For each bit of the password's length, lowest first, one of two inputs. */
function byLengthBits(password: Buffer, set: Buffer, clear: Buffer): Buffer[] {
  return password.length ? [...password.length.toString(2)].reverse().map((bit) => (bit === '1' ? set : clear)) : [];
}

function encode(bytes: Buffer, groups: readonly (readonly number[])[]): string {
  return groups
    .flatMap((group) => {
      const word = group.reduce((sum, index) => sum * 256 + (bytes[index] as number), 0);
      return Array.from({ length: group.length + 1 }, (_, place) => ALPHABET[(word >> (6 * place)) & 63]);
    })
    .join('');
}

function md5Crypt(id: string): Scheme {
  return {
    saltSize: 8,
    rounds: [1000, 1000, 1000],
    hash(password, saltText, rounds) {
      const salt = Buffer.from(saltText);
      const alternate = Buffer.alloc(password.length, digest('md5', password, salt, password));
      const bits = byLengthBits(password, Buffer.alloc(1), password.subarray(0, 1));
      const start = digest('md5', password, Buffer.from(`$${id}$`), salt, alternate, ...bits);
      const groups = [[0, 6, 12], [1, 7, 13], [2, 8, 14], [3, 9, 15], [4, 10, 5], [11]];
      return `$${id}$${saltText}$${encode(stretch('md5', start, password, salt, rounds), groups)}`;
    },
  };
}

function shaCrypt(id: string, algorithm: string, usual: number, turn: number, tail: readonly number[]): Scheme {
  return {
    saltSize: 16,
    rounds: [1000, usual, 999_999_999],
    hash(password, saltText, rounds) {
      const salt = Buffer.from(saltText);
      const alternate = digest(algorithm, password, salt, password);
      const bits = byLengthBits(password, alternate, password);
      const start = digest(algorithm, password, salt, Buffer.alloc(password.length, alternate), ...bits);
      const scrambled = (part: Buffer, times: number): Buffer =>
        Buffer.alloc(part.length, digest(algorithm, Buffer.alloc(part.length * times, part.length ? part : 0)));
      const saltTimes = 16 + (start[0] as number);
      const end = stretch(algorithm, start, scrambled(password, password.length), scrambled(salt, saltTimes), rounds);
      const third = Math.floor(end.length / 3);
      const groups = Array.from({ length: third }, (_, index) =>
        [0, 1, 2].map((place) => index + third * ((place + index * turn) % 3)),
      );
      return `$${id}$${rounds === 5000 ? '' : `rounds=${rounds}$`}${saltText}$${encode(end, [...groups, tail])}`;
    },
  };
}

const BCRYPT: Scheme = {
  saltSize: 22,
  rounds: [4, 12, 31],
  hash(password, salt, rounds, ident = '2b') {
    if (salt.length !== 22) throw new TowlineError("bcrypt's salt must have 22 characters");
    if (!/^2[aby]?$/.test(ident)) throw new TowlineError(`bcrypt has no version '${ident}'`);
    const bcrypt: typeof Bcrypt = require('bcryptjs');
    return bcrypt.hashSync(password.toString(), `$${ident}$${String(rounds).padStart(2, '0')}$${salt}`);
  },
};

const SHA256_CRYPT = shaCrypt('5', 'sha256', 535_000, 2, [31, 30]);

/** The bare digest of 5000 rounds, with any salt, as MySQL stores it. */
export function sha256CryptDigest(password: string, salt: string): string {
  return SHA256_CRYPT.hash(Buffer.from(password), salt, 5000, undefined).slice(-43);
}

const SCHEMES: ReadonlyMap<string, Scheme> = new Map([
  ['md5_crypt', md5Crypt('1')],
  ['apr_md5_crypt', md5Crypt('apr1')],
  ['sha256_crypt', SHA256_CRYPT],
  ['sha512_crypt', shaCrypt('6', 'sha512', 656_000, 1, [63])],
  ['bcrypt', BCRYPT],
]);

function schemeNamed(name: string): Scheme {
  const scheme = SCHEMES.get(name);
  if (scheme) return scheme;
  throw new TowlineError(`'${name}' is not a supported password hash`, {
    hint: `Use ${[...SCHEMES.keys()].join(', ')}.`,
  });
}

export function randomSalt(name: string, size = schemeNamed(name).saltSize): string {
  // Of bcrypt's last character only two bits count.
  const random = new Random();
  return name === 'bcrypt' ? random.text(ALPHABET, 21) + random.text('.Oeu', 1) : random.text(ALPHABET, size);
}

/** Hashing is slow by design, and a variable is evaluated at each use. */
const known = new Map<string, string>();

/** `name` is passlib's, such as `sha512_crypt`. The defaults are passlib's too. */
export function hashPassword(password: string, name: string, options: CryptOptions = {}): string {
  const scheme = schemeNamed(name);
  const [least, usual, most] = scheme.rounds;
  const { salt = randomSalt(name), rounds = usual, ident } = options;
  const bytes = Buffer.from(password);
  if (bytes.length > MAX_PASSWORD_BYTES)
    throw new TowlineError(`a password may have ${MAX_PASSWORD_BYTES} bytes at most`);
  if (salt.length > scheme.saltSize || /[^./\dA-Za-z]/.test(salt)) {
    throw new TowlineError(`the salt of ${name} may have at most ${scheme.saltSize} letters, digits, dots and slashes`);
  }
  if (rounds < least || rounds > most) throw new TowlineError(`${name} takes from ${least} to ${most} rounds`);
  const key = JSON.stringify([password, name, salt, rounds, ident]);
  return remembered(known, key, () => scheme.hash(bytes, salt, rounds, ident));
}
