import { resolve } from 'node:path';
import { regexOf } from '../filters/regex.ts';
import { globFiles } from '../project/glob.ts';
import { decodeText } from '../python/codecs.ts';
import { basename, dirname, joinPath } from '../python/paths.ts';
import { str } from '../python/repr.ts';
import { strip } from '../python/strings.ts';
import { expectDict } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import type { Lookup, Registry } from '../templating/plugin.ts';
import type { TemplateSetting } from '../templating/setting.ts';
import type { Templar } from '../templating/templar.ts';
import { dict, Float } from '../values/plain.ts';
import type { Dict, Value } from '../values/value.ts';
import { firstFound } from './first-found.ts';
import { eachTerm, lookup, type Options } from './options.ts';
import { findInProject, placesToSearch } from './search.ts';

function findFile({ project, searchPath }: TemplateSetting, folder: string, name: string): string {
  const path = findInProject(project.files, searchPath, folder, name);
  if (path !== undefined && project.files.kind(path) === 'file') return path;
  if (path !== undefined) throw new TowlineError(`${path} is a folder, not a file`);
  const hint = `Looked for: ${placesToSearch(searchPath, folder, name).join(', ')}`;
  throw new TowlineError(`the file '${name}' was not found`, { hint });
}

/** A file of `files/` as text, with its path. */
export function readFile(setting: TemplateSetting, name: string, encoding?: string): { path: string; text: string } {
  const path = findFile(setting, 'files', name);
  const { content, encrypted } = setting.project.readFile(path);
  const text = decodeText(content, encoding);
  if (encrypted) setting.onSecret(strip(text));
  return { path, text };
}

function file(name: string, options: Options, { setting }: Templar): string[] {
  const { text } = readFile(setting, name);
  const trimmed = options.flag('lstrip') ? strip(text, null, 'left') : text;
  return [options.flag('rstrip', true) ? strip(trimmed, null, 'right') : trimmed];
}

/** Only the last part is a pattern, and only the first folder that has a match counts. */
function fileglob(pattern: string, _options: Options, { setting: { project, searchPath } }: Templar): string[] {
  const folders = pattern.includes('/')
    ? [findInProject(project.files, searchPath, 'files', dirname(pattern)) ?? []].flat()
    : placesToSearch(searchPath, 'files', '.');
  for (const folder of folders) {
    const found = globFiles(project.files, joinPath(folder, basename(pattern)));
    if (found.length > 0) return found;
  }
  return [];
}

function template(name: string, options: Options, templar: Templar): Value[] {
  const path = findFile(templar.setting, 'templates', name);
  const variables = expectDict(options.value('template_vars') ?? new Map(), 'template_vars');
  return [
    templar.with(variables).evaluateFile(path, {
      name,
      trimBlocks: options.flag('trim_blocks', true),
      variableStart: options.text('variable_start_string'),
      variableEnd: options.text('variable_end_string'),
      commentStart: options.text('comment_start_string'),
      commentEnd: options.text('comment_end_string'),
    }),
  ];
}

function describe({ project: { files } }: TemplateSetting, root: string, path: string): Dict {
  const full = joinPath(root, path);
  const { link, ctime = 0, ...owners } = files.describe?.(full) ?? { uid: 0, gid: 0, owner: 'root', group: 'root' };
  const { mode, size, mtime } =
    link === undefined ? files.info(full) : { mode: 0o777, size: link.length, mtime: ctime };
  const state = link === undefined ? files.kind(full) : 'link';
  const src = link ?? (state === 'file' ? full : undefined);
  const times = { mtime: new Float(mtime), ctime: new Float(ctime || mtime) };
  return dict({ root, path, state, src, ...owners, mode: `0${mode.toString(8).padStart(3, '0')}`, size, ...times });
}

/** A path that an earlier term has is left out of later ones. */
function filetree(terms: Value[], options: Options, { setting }: Templar): Dict[] {
  const { files } = setting.project;
  const exclude = options.text('exclude');
  const found = new Map<string, Dict>();
  function walk(root: string, folder: string): void {
    const names = files.list(resolve(root, folder)).filter((name) => !exclude || !regexOf(exclude).match(name));
    const paths = names.map((name) => joinPath(folder, name));
    const folders = new Set(paths.filter((path) => files.kind(joinPath(root, path)) === 'directory'));
    for (const path of new Set([...folders, ...paths]))
      if (!found.has(path)) found.set(path, describe(setting, root, path));
    for (const path of folders) if (files.describe?.(joinPath(root, path)).link === undefined) walk(root, path);
  }
  for (const term of terms.map(str)) {
    const parent = findInProject(files, setting.searchPath, 'files', dirname(term) || '.');
    const root = parent && joinPath(parent, basename(term));
    if (root && files.kind(resolve(root)) === 'directory') walk(root, '');
  }
  return [...found.values()];
}

export const FILE_LOOKUPS: Registry<Lookup> = {
  file: eachTerm(file),
  unvault: eachTerm((name, _options, { setting }) => [readFile(setting, name).text]),
  fileglob: eachTerm(fileglob),
  first_found: { run: firstFound },
  template: eachTerm(template),
  'community.general.filetree': lookup(filetree),
};
