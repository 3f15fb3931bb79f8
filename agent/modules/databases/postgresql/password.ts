import { createHmac, hash, pbkdf2Sync } from 'node:crypto';

const SCRAM = /^SCRAM-SHA-256\$(\d+):([^$]+)\$[^:]+:(.+)$/;

/** RFC 5802's ServerKey, which with the salt and the count of rounds tells one password from another. */
function serverKey(password: string, salt: string, rounds: number): string {
  const salted = pbkdf2Sync(password, Buffer.from(salt, 'base64'), rounds, 32, 'sha256');
  return createHmac('sha256', salted).update('Server Key').digest('base64');
}

/**
 * Whether a role already has this password, which may be given as a hash. `method` is the server's
 * `password_encryption`: an MD5 hash is replaced once the server has moved on to SCRAM.
 */
export function hasPassword(role: string, stored: string | null, password: string, method: string): boolean {
  if (password === '' || stored === null || password === stored) return password === (stored ?? '');
  const [, rounds, salt = '', key] = SCRAM.exec(stored) ?? [];
  if (!rounds) return method === 'md5' && stored === `md5${hash('md5', password + role)}`;
  // The server normalizes a password (SASLprep), unless it holds what that forbids.
  return [...new Set([password.normalize('NFKC'), password])].some(
    (form) => serverKey(form, salt, Number(rounds)) === key,
  );
}
