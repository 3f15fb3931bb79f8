import { dirname } from 'node:path';
import { expandGlob } from '#shared/project/glob.ts';
import type { Host } from '../host/host.ts';

/** Python's `glob.glob` on the host, sorted. What the task's user may not see is not there. */
export function glob(host: Host, pattern: string): string[] {
  const found = expandGlob(pattern, (folder) => (host.can(folder, 4) ? host.list(folder) : []));
  return found.filter((path) => host.exists(path) || (host.can(dirname(path), 1) && host.lstat(path)));
}
