import type * as z from 'zod';
import type { ProjectFiles } from '../project/files.ts';
import { ParseError } from '../source/error.ts';
import { type Position, positionOf } from '../source/position.ts';
import { didYouMean } from '../text/nearest.ts';
import { isDict, type Raw, type Scalar } from '../values/value.ts';
import { toData } from '../wire/data.ts';
import { readSettingsFile } from './file.ts';
import { Settings } from './schema.ts';

export interface LoadedSettings extends Settings {
  /** Where a key was written, or failing that the nearest key above it. */
  at(...keys: readonly PropertyKey[]): Position | undefined;
}

function placeOf(raw: Raw | undefined, [key, ...rest]: readonly PropertyKey[]): Position | undefined {
  if (key === undefined || !(isDict(raw) || Array.isArray(raw))) return undefined;
  return placeOf(isDict(raw) ? raw.get(String(key)) : raw[Number(key)], rest) ?? positionOf(raw, key);
}

/** A list or dict whose entries are all commented out is empty. A blank `mode` is still a mistake. */
function withoutBlanks(raw: Raw): Raw {
  const defaults: Record<string, unknown> = Settings.parse({});
  const isBlank = ([key, value]: [Scalar, Raw]): boolean => value === null && typeof defaults[String(key)] === 'object';
  return isDict(raw) ? new Map([...raw].filter((entry) => !isBlank(entry))) : raw;
}

function refusal(issue: z.core.$ZodIssue, raw: Raw, file: string): ParseError {
  const unknown = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [];
  const path = [...issue.path, ...unknown];
  const at = placeOf(raw, path) ?? { file, line: 1, column: 1 };
  if (!unknown[0]) return new ParseError(`${path.join('.') || 'the file'}: ${issue.message}`, { at });
  const hint = issue.path.length === 0 ? didYouMean(unknown[0], Object.keys(Settings.shape)) : undefined;
  return new ParseError(`there is no setting '${path.join('.')}'`, { at, hint });
}

/** Reads a project's towline.yml. Without one, every setting has its default. */
export function loadSettings(files: ProjectFiles, root: string): LoadedSettings {
  const { file, raw } = readSettingsFile(files, root);
  const { data, error } = Settings.safeParse(toData(withoutBlanks(raw)));
  if (error) throw refusal(error.issues[0] as z.core.$ZodIssue, raw, file as string);
  return { ...data, at: (...keys) => placeOf(raw, keys) };
}
