import type { Hash } from 'node:crypto';

/** Loading node:crypto takes milliseconds, which a run that hashes nothing should not pay. */
export function createHash(algorithm: string): Hash {
  return process.getBuiltinModule('node:crypto').createHash(algorithm);
}
