import { readFileSync, statSync } from 'node:fs';
import { TowlineError } from '#shared/source/error.ts';

/** Under the length of V8's longest string, so that the content can be decoded. */
const MAX_MEBIBYTES = 500;

/** Reads a file that is to be parsed, and refuses one that could not be. */
export function readWhole(path: string): Buffer {
  if (statSync(path).size > MAX_MEBIBYTES * 2 ** 20)
    throw new TowlineError(`${path} is larger than the limit of ${MAX_MEBIBYTES} MiB`);
  return readFileSync(path);
}
