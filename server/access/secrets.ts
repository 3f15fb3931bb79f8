import { randomBytes } from 'node:crypto';

/** Too long to guess, so a plain hash of it is safe to store. */
export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

export function newId(): string {
  return randomBytes(6).toString('hex');
}
