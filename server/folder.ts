import { join, resolve } from 'node:path';
import { xdgFolder } from '#shared/folders.ts';

export const SYSTEM_FOLDER = '/var/lib/towline/server';

/** Where this user's server keeps its data. systemd names the folder in STATE_DIRECTORY. */
export function serverFolder(): string {
  const chosen = process.env.TOWLINE_SERVER_DIR;
  if (chosen) return resolve(chosen);
  if (process.getuid?.() === 0 || process.env.STATE_DIRECTORY === SYSTEM_FOLDER) return SYSTEM_FOLDER;
  return join(xdgFolder('XDG_STATE_HOME', '.local/state'), 'server');
}

export function sqliteFile(folder: string): string {
  return join(folder, 'towline.db');
}

/** Opens the key under which the database is sealed. */
export function dataKeyFile(folder: string): string {
  return join(folder, 'data.key');
}

/** Holds the address and token with which commands on the server's own machine reach it. */
export function localLoginFile(folder: string): string {
  return join(folder, 'login.json');
}

/** How a command reaches a server. */
export interface Login {
  readonly url: string;
  readonly token: string;
  /** The server's own CA in PEM, if that is what vouches for it. */
  readonly authority?: string | undefined;
  readonly servername?: string | undefined;
}
