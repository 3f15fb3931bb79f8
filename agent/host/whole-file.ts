import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { limitFileSize } from '#shared/project/size.ts';
import { TowlineError } from '#shared/source/error.ts';

/** A pipe or a device tells no size, and may never end. */
function readCounting(path: string): Buffer {
  const [descriptor, piece] = [openSync(path, 'r'), Buffer.allocUnsafe(64 * 1024)];
  const pieces: Buffer[] = [];
  try {
    for (let size = 0, count = readSync(descriptor, piece); count > 0; count = readSync(descriptor, piece)) {
      size += count;
      limitFileSize(path, size);
      pieces.push(Buffer.from(piece.subarray(0, count)));
    }
  } finally {
    closeSync(descriptor);
  }
  return Buffer.concat(pieces);
}

/** Reads a file that is to be parsed, and refuses one that could not be. */
export function readWhole(path: string): Buffer {
  const stats = statSync(path);
  limitFileSize(path, stats.size);
  if (stats.isDirectory()) throw new TowlineError(`${path} is a folder, not a file`);
  return stats.isFile() ? readFileSync(path) : readCounting(path);
}
