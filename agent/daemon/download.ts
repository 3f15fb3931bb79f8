import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { TowlineError } from '#shared/source/error.ts';
import { digestFile } from './blobs.ts';
import { type Client, Unavailable } from './client.ts';

export interface Wanted {
  readonly hash: string;
  /** The most that it can be. */
  readonly size: number;
  readonly route: string;
  readonly path: string;
}

const AT_ONCE = 6;

/** What a cut or stalled download brought is kept, and the next try asks for the rest. */
async function download(client: Client, { hash, size, route, path }: Wanted): Promise<void> {
  const part = `${path}.part`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // The last byte is always asked for again, since a range that starts at the end is an error.
  const held = Math.max((statSync(part, { throwIfNoEntry: false })?.size ?? 0) - 1, 0);
  const headers: Record<string, string> = held > 0 ? { range: `bytes=${held}-` } : {};
  const sound = await client
    .stream(route, { headers }, async (body, status) => {
      const file = await open(part, 'a', 0o600);
      try {
        let length = status === 206 ? held : 0;
        await file.truncate(length);
        const digest = length > 0 ? digestFile(part) : createHash('sha256');
        for await (const chunk of body) {
          length += chunk.length;
          if (length > size) return false;
          digest.update(chunk);
          await file.appendFile(chunk);
        }
        await file.sync();
        return digest.digest('hex') === hash;
      } finally {
        await file.close();
      }
    })
    .catch((error) => {
      // A part that fills the disk, or that the server cannot continue, only stands in the way.
      if (!(error instanceof Unavailable)) rmSync(part, { force: true });
      throw error;
    });
  if (sound) return renameSync(part, path);
  rmSync(part, { force: true });
  throw new TowlineError(`The blob ${hash} was refused: its content does not match its hash`);
}

/** Fetches those that are not there yet, and tells how many that was. A file appears only when it is whole and right. */
export async function downloadMissing(client: Client, wanted: readonly Wanted[]): Promise<number> {
  const queue = [...new Map(wanted.map((each) => [each.path, each])).values()].filter(({ path }) => !existsSync(path));
  const count = queue.length;
  const faults: unknown[] = [];
  const lane = async (): Promise<void> => {
    for (let next = queue.pop(); next && faults.length === 0; next = queue.pop()) {
      await download(client, next).catch((error) => faults.push(error));
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  if (faults.length > 0) throw faults[0];
  return count;
}
