import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { TowlineError } from '../source/error.ts';

/** JSON text, and an Ed25519 signature over its purpose and those very bytes. */
export interface Signed {
  readonly payload: string;
  readonly signature: string;
}

/** Signed in, so that one kind of document never passes as another. */
export type Purpose = 'manifest' | 'hand-over' | 'upgrade';

function message(purpose: Purpose, payload: string): Buffer {
  return Buffer.from(`towline ${purpose}\n${payload}`);
}

/** A signing key's public half as it travels: 32 bytes in base64url. */
export function publicKeyText(key: KeyObject): string {
  return String(createPublicKey(key).export({ format: 'jwk' }).x);
}

export function signDocument(purpose: Purpose, document: object, key: KeyObject): Signed {
  const payload = JSON.stringify(document);
  return { payload, signature: sign(null, message(purpose, payload), key).toString('base64url') };
}

export function openDocument(purpose: Purpose, { payload, signature }: Signed, publicKey: string): unknown {
  const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x: publicKey }, format: 'jwk' });
  if (!verify(null, message(purpose, payload), key, Buffer.from(signature, 'base64url'))) {
    throw new TowlineError(`The ${purpose} was refused: its signature is not the server's`);
  }
  return JSON.parse(payload);
}
