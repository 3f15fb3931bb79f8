import type { Stats } from 'node:fs';
import type { PlainRecord } from '#shared/values/plain.ts';
import type { Host } from '../host/host.ts';
import { findGroup, findUser } from './accounts.ts';
import { octal } from './mode.ts';

type PathState = 'absent' | 'link' | 'directory' | 'hard' | 'file';

export function stateOf(stats: Stats | undefined): PathState {
  if (!stats) return 'absent';
  if (stats.isSymbolicLink()) return 'link';
  if (stats.isDirectory()) return 'directory';
  return stats.nlink > 1 ? 'hard' : 'file';
}

/** What Ansible adds to every result that names an existing `path` or `dest`. */
export async function pathInfo(host: Host, path: string): Promise<PlainRecord> {
  const stats = host.exists(path) && host.lstat(path);
  if (!stats) return {};
  const { uid, gid } = stats;
  return {
    uid,
    gid,
    owner: (await findUser(host, uid))?.name ?? String(uid),
    group: (await findGroup(host, gid))?.name ?? String(gid),
    mode: octal(stats.mode),
    state: stateOf(stats),
    size: stats.size,
  };
}
