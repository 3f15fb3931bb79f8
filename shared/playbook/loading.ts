import type { Config } from '../config/config.ts';
import type { Project } from '../project/project.ts';
import { ParseError, TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { isScalar, type Raw, type Value } from '../values/value.ts';
import { ancestry, type Level } from './model.ts';

/** What loading a playbook needs. `Scopes` is one. */
export interface Loading {
  readonly project: Project;
  readonly config: Config;
  /** Evaluates with the variables that are known before any host is: those of the play, its roles and `-e`. */
  evaluate(raw: Raw, level: Level | undefined): Value;
  /** If it is set, a task or role that does not load is told to it and left out. */
  readonly onFault?: ((fault: TowlineError) => void) | undefined;
}

/** Tasks, blocks, roles and plays that one entry brings in. Imports that each import the next twice would never end. */
const MAX_ENTRIES = 200_000;

let depth = 0;
let entries = 0;

/** Loads an entry, and counts it towards the outermost one that is being loaded. */
export function counted<T>(at: Position | undefined, load: () => T): T {
  entries = depth === 0 ? 0 : entries + 1;
  if (entries > MAX_ENTRIES)
    throw new ParseError(`Imports and roles come to more than ${MAX_ENTRIES} tasks and plays`, { at });
  depth++;
  try {
    return load();
  } finally {
    depth--;
  }
}

/** One entry of a list, or none if it has a fault and loading is to go on. */
export function loadEntry<T>({ onFault }: Loading, at: Position | undefined, load: () => T): T[] {
  try {
    return [counted(at, load)];
  } catch (error) {
    if (!onFault || !(error instanceof TowlineError)) throw error;
    onFault(error);
    return [];
  }
}

/** Blocks, imports, includes and roles inside one another. */
const MAX_NESTING = 600;

export function checkNesting(level: Level): void {
  if (ancestry(level).length <= MAX_NESTING) return;
  throw new ParseError(`Blocks, roles, imports and includes are nested more than ${MAX_NESTING} deep`, {
    at: level.at,
    hint: 'Does a file or role include itself without end?',
  });
}

/** The name of something that is imported, which has to be known before the run. */
export function staticName(loading: Loading, raw: Raw | undefined, level: Level | undefined, at?: Position): string {
  let value: Value;
  try {
    value = loading.evaluate(raw ?? null, level);
  } catch (error) {
    if (!(error instanceof TowlineError)) throw error;
    throw new ParseError(error.message, {
      at: error.at ?? at,
      hint: 'An import is read before the run, so it cannot use facts or inventory variables. An include can.',
    });
  }
  if (value === null || value === '' || !isScalar(value))
    throw new ParseError('A name is needed here, as one piece of text', { at });
  return String(value).trim();
}
