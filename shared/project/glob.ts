import { resolve } from 'node:path';
import { fnmatch } from '../python/fnmatch.ts';
import { joinPath } from '../python/paths.ts';
import type { ProjectFiles } from './files.ts';

/** The paths that Python's `glob.glob` would try, which need not exist. Only a dot matches a leading dot. */
export function expandGlob(pattern: string, list: (folder: string) => readonly string[]): string[] {
  let found = [pattern.startsWith('/') ? '/' : ''];
  for (const part of pattern.split('/')) {
    found = found.flatMap((folder) => {
      if (!/[*?[]/.test(part)) return joinPath(folder, part);
      return list(resolve(folder))
        .filter((name) => fnmatch(name, part) && (part.startsWith('.') || !name.startsWith('.')))
        .map((name) => joinPath(folder, name));
    });
  }
  return found;
}

/** The files, not folders, that match, sorted. */
export function globFiles(files: ProjectFiles, pattern: string): string[] {
  const found = expandGlob(pattern, (folder) => (files.kind(folder) === 'directory' ? files.list(folder) : []));
  return found.filter((path) => !path.endsWith('/') && files.kind(resolve(path)) === 'file');
}
