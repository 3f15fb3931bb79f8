import { posix } from 'node:path';
import { TowlineError } from '../source/error.ts';

// Python's os.path, which unlike node:path does not tidy a path before it takes it apart.

export function basename(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function dirname(path: string): string {
  const head = path.slice(0, path.lastIndexOf('/') + 1);
  return head.replace(/(?<=[^/])\/+$/, '');
}

export function splitExtension(path: string): [string, string] {
  const dot = path.lastIndexOf('.');
  const hasOne = basename(path).replace(/^\.+/, '').includes('.');
  return hasOne ? [path.slice(0, dot), path.slice(dot)] : [path, ''];
}

export function joinPath(...parts: string[]): string {
  return parts.reduce((path, part) => {
    if (part.startsWith('/')) return part;
    return path === '' || path.endsWith('/') ? path + part : `${path}/${part}`;
  });
}

export function normalizePath(path: string): string {
  // POSIX gives exactly two leading slashes a meaning of their own.
  return (/^\/\/(?!\/)/.test(path) ? '/' : '') + posix.normalize(path).replace(/(?<=.)\/$/, '');
}

export function commonPath(paths: readonly string[]): string {
  const roots = new Set(paths.map((path) => (path.startsWith('/') ? '/' : '')));
  if (roots.size !== 1) throw new TowlineError('commonpath needs paths that are all absolute or all relative');
  const [first = [], ...others] = paths.map((path) => path.split('/').filter((part) => part && part !== '.'));
  const parting = first.findIndex((part, index) => others.some((other) => other[index] !== part));
  return [...roots].join('') + first.slice(0, parting < 0 ? undefined : parting).join('/');
}

/** Expands `$NAME` and `${NAME}`, and leaves those that are not set. */
export function expandVariables(text: string, read: (name: string) => string | undefined): string {
  return text.replace(/\$(?:(\w+)|\{([^}]*)\})/g, (whole, bare, braced) => read(bare ?? braced) ?? whole);
}

/** Expands `~` and `~user`. For `~`, `homeOf` gets an empty name. */
export function expandUser(path: string, homeOf: (user: string) => string | undefined): string {
  return path.replace(/^~([^/]*)(\/?)/, (whole, user, slash) => {
    const home = homeOf(user);
    return home === undefined ? whole : home.replace(/\/+$/, '') + slash || '/';
  });
}
