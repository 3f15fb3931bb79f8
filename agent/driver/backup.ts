import type { Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { LocalHost } from '../host/local-host.ts';
import { holds } from '../module/content.ts';
import { Draft } from './draft.ts';

/** As Ansible names it: `PATH.PID.DATE@TIME~`. All our tasks share a PID, so the number goes up until it is free. */
function backupName(host: LocalHost, path: string): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  const stamp = local.toISOString().slice(0, 19).replace('T', '@');
  let number = process.pid;
  while (host.lstat(`${path}.${number}.${stamp}~`)) number++;
  return `${path}.${number}.${stamp}~`;
}

/** Copies a file, with all its attributes, and gives the copy's path. */
export async function backUp(host: LocalHost, path: string, entry: string, old: Stats): Promise<string> {
  const draft = new Draft(host, entry);
  try {
    await draft.fill({ file: path });
    draft.own({ uid: undefined, gid: undefined }, old);
    await draft.inherit(old, old.mode);
    draft.setMode(old.mode & 0o7777);
    draft.setTimes(old.atimeMs / 1000, old.mtimeMs / 1000);
    const name = backupName(host, path);
    draft.keepAs(basename(name));
    return name;
  } finally {
    draft.close();
  }
}

export async function hasBackup(host: LocalHost, path: string): Promise<boolean> {
  for (const name of host.list(dirname(path))) {
    if (!name.startsWith(`${basename(path)}.`) || !name.endsWith('~')) continue;
    const copy = join(dirname(path), name);
    const stats = host.lstat(copy);
    if (stats && (await holds(host, copy, stats, { file: path }))) return true;
  }
  return false;
}
