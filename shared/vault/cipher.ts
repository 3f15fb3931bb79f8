import { createCipheriv, createHmac, pbkdf2Sync, randomBytes, timingSafeEqual } from 'node:crypto';
import { type Envelope, writeEnvelope } from './format.ts';

const BLOCK = 16;

/** A vault password and its id. */
export interface VaultKey {
  readonly label: string;
  readonly password: Buffer;
}

function derive(password: Buffer, salt: Buffer): { crypt(data: Buffer): Buffer; sign(data: Buffer): Buffer } {
  const keys = pbkdf2Sync(password, salt, 10_000, 80, 'sha256');
  return {
    // Counter mode is its own inverse, and holds nothing back for `final`.
    crypt: (data) => createCipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64)).update(data),
    sign: (data) => createHmac('sha256', keys.subarray(32, 64)).update(data).digest(),
  };
}

export function encrypt(plain: Buffer, { label, password }: VaultKey, salt: Buffer = randomBytes(32)): string {
  const { crypt, sign } = derive(password, salt);
  const padding = BLOCK - (plain.length % BLOCK);
  const ciphertext = crypt(Buffer.concat([plain, Buffer.alloc(padding, padding)]));
  return writeEnvelope({ label, salt, hmac: sign(ciphertext), ciphertext });
}

/** Nothing if the password is wrong or the vault was altered; the format cannot tell which. */
export function decrypt({ salt, hmac, ciphertext }: Envelope, password: Buffer): Buffer | undefined {
  const { crypt, sign } = derive(password, salt);
  const expected = sign(ciphertext);
  if (expected.length !== hmac.length || !timingSafeEqual(expected, hmac)) return undefined;
  const padded = crypt(ciphertext);
  return padded.subarray(0, -(padded.at(-1) as number));
}
