import { resolve } from 'node:path';
import { fnmatch } from '../python/fnmatch.ts';
import { joinPath } from '../python/paths.ts';
import type { ProjectFiles } from './files.ts';

/** The files, not folders, that Python's `glob.glob` finds, sorted. Only a dot matches a leading dot. */
export function globFiles(files: ProjectFiles, pattern: string): string[] {
  let found = [pattern.startsWith('/') ? '/' : ''];
  for (const part of pattern.split('/')) {
    found = found.flatMap((folder) => {
      if (!/[*?[]/.test(part)) return joinPath(folder, part);
      const names = files.kind(resolve(folder)) === 'directory' ? files.list(resolve(folder)) : [];
      return names
        .filter((name) => fnmatch(name, part) && (part.startsWith('.') || !name.startsWith('.')))
        .map((name) => joinPath(folder, name));
    });
  }
  return found.filter((path) => !path.endsWith('/') && files.kind(resolve(path)) === 'file');
}
