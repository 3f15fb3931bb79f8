import { extname, join } from 'node:path';
import { ParseError } from '../source/error.ts';
import type { ProjectFiles } from './files.ts';

const EXTENSIONS: readonly string[] = ['.yml', '.yaml', '.json'];
const MAX_DEPTH = 32;

function filesUnder(files: ProjectFiles, folder: string, extensions: readonly string[], depth: number): string[] {
  if (depth > MAX_DEPTH) throw new ParseError(`${folder} is more than ${MAX_DEPTH} folders deep`);
  return files.list(folder).flatMap((name) => {
    if (name.startsWith('.') || name.endsWith('~')) return [];
    const path = join(folder, name);
    const [kind, extension] = [files.kind(path), extname(name)];
    if (kind === 'directory') return extension ? [] : filesUnder(files, path, extensions, depth + 1);
    return kind && (!extension || extensions.includes(extension)) ? [path] : [];
  });
}

interface VariableFileOptions {
  readonly extensions?: readonly string[];
  /** A role's `main.yml` is preferred to its `main`; for groups and hosts it is the other way round. */
  readonly bareLast?: boolean;
}

/**
 * The files that `NAME` stands for in a folder, weakest first: the first that exists of `NAME`, `NAME.yml`, `NAME.yaml`
 * and `NAME.json`, or the files under it if that is a folder.
 */
export function variableFiles(
  files: ProjectFiles,
  folder: string,
  name: string,
  { extensions = EXTENSIONS, bareLast = false }: VariableFileOptions = {},
): string[] {
  for (const extension of bareLast ? [...extensions, ''] : ['', ...extensions]) {
    const path = join(folder, name + extension);
    const kind = files.kind(path);
    if (kind) return kind === 'file' ? [path] : filesUnder(files, path, extensions, 1);
  }
  return [];
}
