import { TowlineError } from '../source/error.ts';

/** Under the length of V8's longest string, so that the content can be decoded. */
export const MAX_FILE_MEBIBYTES = 500;

/** For a file that is to be read whole. */
export function limitFileSize(name: string, bytes: number): void {
  if (bytes > MAX_FILE_MEBIBYTES * 2 ** 20)
    throw new TowlineError(`${name} is larger than the limit of ${MAX_FILE_MEBIBYTES} MiB`);
}
