import { homedir } from 'node:os';
import { isAbsolute, resolve } from 'node:path';
import type { ProjectFiles } from '../project/files.ts';

/** Every place where Ansible looks for a task's file, in order. `folder` is `files`, `templates` or `vars`. */
export function placesToSearch(searchPath: readonly string[], folder: string, name: string): string[] {
  const path = name.replace(/^~(?=\/|$)/, homedir);
  if (isAbsolute(path)) return [resolve(path)];
  const namesFolder = name.split('/')[0] === folder;
  const places = searchPath.flatMap((base) =>
    namesFolder ? [resolve(base, name)] : [resolve(base, folder, name), resolve(base, name)],
  );
  return [...new Set(places)];
}

/** The first of those places that holds a file or a folder. */
export function findInProject(
  files: ProjectFiles,
  searchPath: readonly string[],
  folder: string,
  name: string,
): string | undefined {
  return placesToSearch(searchPath, folder, name).find((path) => files.kind(path) !== undefined);
}

/** Where commands run and password files lie. */
export function playbookFolder({ searchPath }: { readonly searchPath: readonly string[] }): string {
  return searchPath.at(-1) ?? '/';
}
