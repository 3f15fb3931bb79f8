import { linkSync, readdirSync, renameSync, rmdirSync, rmSync, symlinkSync, unlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inFolderOf, lstat, Pin } from '../host/links.ts';
import type { Link } from '../module/change.ts';
import { draftName } from './draft.ts';

/** Each folder is pinned before it is entered, so swapping one for a link cannot lead the removal elsewhere. */
export function removeEntry(entry: string | Buffer): void {
  const stats = lstat(entry);
  if (!stats?.isDirectory()) {
    if (stats) unlinkSync(entry);
    return;
  }
  const folder = Pin.exactly(entry, stats);
  try {
    const prefix = Buffer.from(`${folder.path}/`);
    for (const name of readdirSync(folder.path, 'buffer')) removeEntry(Buffer.concat([prefix, name]));
  } finally {
    folder.release();
  }
  rmdirSync(entry);
}

/** The path is never without an entry, unless that was an empty folder. */
export async function placeLink(entry: string, { target, hard }: Link): Promise<void> {
  const draft = join(dirname(entry), draftName(''));
  if (hard) await inFolderOf(target, (source) => linkSync(source, draft));
  else symlinkSync(target, draft);
  try {
    if (lstat(entry)?.isDirectory()) rmdirSync(entry);
    renameSync(draft, entry);
  } finally {
    rmSync(draft, { force: true });
  }
}
