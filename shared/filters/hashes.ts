import { hash as digest, getHashes } from 'node:crypto';
import { encodeText } from '../python/codecs.ts';
import { hashPassword, randomSalt } from '../python/crypt.ts';
import { toInt } from '../python/numbers.ts';
import { str } from '../python/repr.ts';
import { expectString, truthy } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import type { Value } from '../values/value.ts';
import { choose } from './arguments.ts';

const ANSIBLE_NAMESPACE = '361E6D51-FAEC-444A-9079-341386DA8E2E';

const PASSWORD_HASHES = {
  md5: 'md5_crypt',
  blowfish: 'bcrypt',
  sha256: 'sha256_crypt',
  sha512: 'sha512_crypt',
  md5_crypt: 'md5_crypt',
  bcrypt: 'bcrypt',
  sha256_crypt: 'sha256_crypt',
  sha512_crypt: 'sha512_crypt',
};

function hash(value: Value, name: Value = 'sha1'): string {
  const algorithm = str(name)
    .toLowerCase()
    .replace('_', '-')
    .replace(/^sha-/, 'sha')
    .replace(/^blake2b$/, '$&512')
    .replace(/^blake2s$/, '$&256');
  if (!getHashes().includes(algorithm)) throw new TowlineError(`there is no hash named '${str(name)}'`);
  return digest(algorithm, encodeText(str(value)));
}

/** RFC 9562, version 5. */
function nameUuid(name: Value, namespace: Value = ANSIBLE_NAMESPACE): string {
  const digits = str(namespace).replace(/^urn:uuid:|[{}-]/g, '');
  if (!/^[\da-f]{32}$/i.test(digits)) throw new TowlineError(`the namespace '${str(namespace)}' is not a UUID`);
  const bytes = digest('sha1', Buffer.concat([Buffer.from(digits, 'hex'), encodeText(str(name))]), 'buffer');
  bytes[6] = (bytes.readUInt8(6) & 0x0f) | 0x50;
  bytes[8] = (bytes.readUInt8(8) & 0x3f) | 0x80;
  return bytes.toString('hex', 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function count(value: Value): number | undefined {
  return truthy(value) ? Number(toInt(value)) : undefined;
}

export const HASH_FILTERS: Registry<Plugin> = {
  hash: plugin(['hashtype?'], hash),
  md5: plugin([], (value) => hash(value, 'md5')),
  sha1: plugin([], hash),
  checksum: plugin([], hash),
  to_uuid: plugin(['namespace?'], nameUuid),

  password_hash: plugin(
    ['hashtype?', 'salt?', 'salt_size?', 'rounds?', 'ident?'],
    (password, type = 'sha512', salt = null, saltSize = null, rounds = null, ident = null) => {
      const scheme = choose(PASSWORD_HASHES, type, 'the hash type');
      return hashPassword(expectString(password, 'the password'), scheme, {
        salt: truthy(salt) ? str(salt) : randomSalt(scheme, count(saltSize)),
        rounds: count(rounds),
        ident: truthy(ident) ? str(ident) : undefined,
      });
    },
  ),
};
