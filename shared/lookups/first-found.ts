import { flatten } from '../filters/lists.ts';
import { joinPath } from '../python/paths.ts';
import { expectString } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import type { Templar } from '../templating/templar.ts';
import { type Dict, isDict, Undefined, type Value } from '../values/value.ts';
import { Options } from './options.ts';
import { findInProject } from './search.ts';

/** The names that first_found tries, in order, and the options that are in force at the end. */
export function firstFoundCandidates(
  terms: readonly Value[],
  given: Dict,
  skipsUndefined: boolean,
): { candidates: string[]; options: Options } {
  const present = (value: Value): Value[] =>
    flatten([value], Infinity, false).filter((each) => !skipsUndefined || !(each instanceof Undefined));
  const names = (value: Value | undefined, separators: RegExp): string[] =>
    present(value ?? []).flatMap((name) => expectString(name, 'each name').split(separators));

  // A dict's options stay in force for the terms after it.
  let options = new Options(given);
  const candidates = present(terms.length > 0 ? [...terms] : given).flatMap((term) => {
    if (isDict(term)) options = new Options(term);
    const files = names(isDict(term) ? options.value('files') : term, /[,;]/);
    const paths = names(options.value('paths'), /[,:;]/);
    return paths.length > 0 ? paths.flatMap((path) => files.map((file) => joinPath(path, file))) : files;
  });
  return { candidates, options };
}

/**
 * The first file that exists. `action` is the task's module, if this is its `with_first_found`. Only then is `files/`,
 * `templates/` or `vars/` searched, and a name that uses an undefined variable passed over.
 */
export function firstFound(terms: readonly Value[], given: Dict, templar: Templar, action?: string): string[] {
  const { candidates, options } = firstFoundCandidates(terms, given, action !== undefined);
  const folder = action === undefined ? '' : `${['template', 'var'].find((word) => action.includes(word)) ?? 'file'}s`;
  const { project, searchPath } = templar.setting;
  for (const name of candidates) {
    const path = findInProject(project.files, searchPath, folder, name);
    if (path !== undefined) return [path];
  }
  if (options.flag('skip')) return [];
  throw new TowlineError('No file was found when using first_found.', { hint: `It tried: ${candidates.join(', ')}` });
}
