import type { Stats } from 'node:fs';
import type { Host } from '../host/host.ts';

export interface Entry {
  readonly path: string;
  /** From the folder that is walked. */
  readonly name: string;
  /** Of a link itself. */
  readonly stats: Stats;
}

/** All that lies below a folder, each folder before what it holds. Links are not followed. */
export function* walk(host: Host, folder: string, prefix = ''): Iterable<Entry> {
  for (const child of host.list(folder)) {
    const path = `${folder.replace(/\/$/, '')}/${child}`;
    const stats = host.lstat(path);
    if (!stats) continue;
    yield { path, name: prefix + child, stats };
    if (stats.isDirectory()) yield* walk(host, path, `${prefix}${child}/`);
  }
}
