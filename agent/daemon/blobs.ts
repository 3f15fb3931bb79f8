import { createHash, type Hash } from 'node:crypto';
import { closeSync, openSync, readFileSync, readSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { TowlineError } from '#shared/source/error.ts';
import { hashOf } from '#shared/wire/content.ts';
import { agentFolder } from './folder.ts';
import { namesIn } from './state.ts';

export function blobFolder(): string {
  return join(agentFolder(), 'blobs');
}

export function blobPath(hash: string): string {
  if (!/^[0-9a-f]{64}$/.test(hash)) throw new TowlineError(`${JSON.stringify(hash)} is not the name of a blob`);
  return join(blobFolder(), hash);
}

/** Feeds a file to a hash, a piece at a time. */
export function digestFile(path: string): Hash {
  const digest = createHash('sha256');
  const piece = Buffer.allocUnsafe(64 * 1024);
  const handle = openSync(path, 'r');
  try {
    for (let size = readSync(handle, piece); size > 0; size = readSync(handle, piece))
      digest.update(piece.subarray(0, size));
  } finally {
    closeSync(handle);
  }
  return digest;
}

/** What has damaged one has likely damaged more, and each would otherwise cost a run of its own. */
function discard(hash: string): never {
  for (const name of namesIn(blobFolder()).filter((each) => !each.endsWith('.part'))) {
    const path = join(blobFolder(), name);
    if (digestFile(path).digest('hex') !== name) rmSync(path, { force: true });
  }
  throw new TowlineError(`The stored blob ${hash} was damaged, and will be fetched again`);
}

export function readBlob(hash: string): Buffer {
  const bytes = readFileSync(blobPath(hash));
  return hashOf(bytes) === hash ? bytes : discard(hash);
}

/** The path of a blob that may be too large to hold, once its content has been checked. */
export function checkedBlob(hash: string): string {
  return digestFile(blobPath(hash)).digest('hex') === hash ? blobPath(hash) : discard(hash);
}

/** An old blob may hold a secret that the host no longer gets, so none is kept in case of a rollback. */
export function keepOnlyBlobs(hashes: ReadonlySet<string>): void {
  for (const name of namesIn(blobFolder())) if (!hashes.has(name)) rmSync(join(blobFolder(), name), { force: true });
}
