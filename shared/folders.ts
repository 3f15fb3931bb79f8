import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** Towline's folder under an XDG base. The XDG specification says to ignore a relative path. */
export function xdgFolder(variable: string, fallback: string): string {
  const base = process.env[variable];
  return join(base && isAbsolute(base) ? base : join(homedir(), fallback), 'towline');
}

/** For what can be made again. Root's never follows HOME, which sudo may leave pointing at a user's own files. */
export function cacheFolder(): string {
  return process.getuid?.() === 0 ? '/var/cache/towline' : xdgFolder('XDG_CACHE_HOME', '.cache');
}
