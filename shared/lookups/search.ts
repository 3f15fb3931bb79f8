import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import type { ProjectFiles } from '../project/files.ts';
import { TowlineError } from '../source/error.ts';

/** Gives `take` each place where Ansible looks for a task's file, in order, until it takes one. */
function search(
  searchPath: readonly string[],
  folder: string,
  name: string,
  take: (place: string) => boolean,
): string | undefined {
  const path = name.startsWith('~') ? name.replace(/^~(?=\/|$)/, homedir) : name;
  const relatives = name === folder || name.startsWith(`${folder}/`) ? [name] : [`${folder}/${name}`, name];
  if (isAbsolute(path)) return [resolve(path)].find(take);
  for (const base of searchPath) {
    for (const relative of relatives) {
      const place = under(base, relative);
      if (take(place)) return place;
    }
  }
  return undefined;
}

/** `resolve` reads a path letter by letter, and most need no tidying. */
function under(base: string, relative: string): string {
  const path = `${base}/${relative}`;
  return /^[^/]|\/\.{0,2}(\/|$)/.test(path) ? resolve(path) : path;
}

/** Every place where Ansible looks for a task's file. `folder` is `files`, `templates` or `vars`. */
export function placesToSearch(searchPath: readonly string[], folder: string, name: string): string[] {
  const places = new Set<string>();
  search(searchPath, folder, name, (place) => !places.add(place));
  return [...places];
}

/** The first of those places that holds a file or a folder. */
export function findInProject(
  files: ProjectFiles,
  searchPath: readonly string[],
  folder: string,
  name: string,
): string | undefined {
  return search(searchPath, folder, name, (place) => files.kind(place) !== undefined);
}

export function requireInProject(
  files: ProjectFiles,
  searchPath: readonly string[],
  folder: string,
  name: string,
): string {
  const found = findInProject(files, searchPath, folder, name);
  if (found) return found;
  const hint = `Looked for ${placesToSearch(searchPath, folder, name).join(', ')}`;
  throw new TowlineError(`Could not find or access '${name}'`, { hint });
}

/** Where commands run and password files lie. */
export function playbookFolder({ searchPath }: { readonly searchPath: readonly string[] }): string {
  return searchPath.at(-1) ?? '/';
}
