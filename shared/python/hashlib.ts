import type * as Crypto from 'node:crypto';

/** Loading node:crypto takes milliseconds that most runs need not spend. */
export function crypto(): typeof Crypto {
  return process.getBuiltinModule('node:crypto');
}
