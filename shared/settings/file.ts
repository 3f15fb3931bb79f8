import { join } from 'node:path';
import type { ProjectFiles } from '../project/files.ts';
import { decodeSource } from '../project/text.ts';
import { ParseError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import type { Raw } from '../values/value.ts';
import { loadYaml } from '../yaml/load.ts';
import type { ParseCache } from '../yaml/tree.ts';

export const SETTINGS_FILES: readonly string[] = ['towline.yml', 'towline.yaml'];

function onDuplicate(key: string, at: Position): never {
  throw new ParseError(`'${key}' is here twice`, { at, hint: 'Join the two.' });
}

/** A project's towline.yml as it is written, unchecked. Without one, it is as if empty. */
export function readSettingsFile(
  files: ProjectFiles,
  root: string,
  cache?: ParseCache,
): { file: string | undefined; raw: Raw } {
  const file = SETTINGS_FILES.map((name) => join(root, name)).find((path) => files.kind(path) === 'file');
  const raw = file && loadYaml(decodeSource(files.read(file), file), { file, trusted: false, cache, onDuplicate });
  return { file, raw: raw ?? new Map() };
}
