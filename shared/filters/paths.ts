import { relative, resolve } from 'node:path';
import { readEnv } from '../lookups/world.ts';
import { globFiles } from '../project/glob.ts';
import {
  basename,
  commonPath,
  dirname,
  expandUser,
  expandVariables,
  joinPath,
  normalizePath,
  splitExtension,
} from '../python/paths.ts';
import { str } from '../python/repr.ts';
import { expectString } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { callPlugin, type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import type { Outside, PathFacts, TemplateSetting } from '../templating/setting.ts';
import { tuple, type Value } from '../values/value.ts';
import { expectList, named } from './arguments.ts';

function asPath(value: Value): string {
  return expectString(value, 'a path');
}

function asPaths(value: Value): string[] {
  const paths = expectList(value, 'the input').map(asPath);
  if (paths.length === 0) throw new TowlineError('the list of paths is empty');
  return paths;
}

function onPath(run: (path: string, setting: TemplateSetting) => Value): Plugin {
  return callPlugin([], ({ templar }, path) => run(asPath(path), templar.setting));
}

/** Resolves the links in as much of the path as exists. */
function realPath(path: string, outside: Outside): string {
  const found = outside.inspect(path);
  if (found || dirname(path) === path) return found?.realPath ?? resolve(path);
  return resolve(realPath(dirname(path), outside), basename(path));
}

function splitDrive(path: string): [drive: string, rest: string] {
  const drive = /^(?:.:|[\\/]{2}[^\\/]*(?:[\\/][^\\/]*)?)/s.exec(path)?.[0] ?? '';
  return [drive, path.slice(drive.length)];
}

function splitWindowsPath(path: string): [folder: string, name: string] {
  const [drive, rest] = splitDrive(path);
  const cut = Math.max(rest.lastIndexOf('/'), rest.lastIndexOf('\\')) + 1;
  return [drive + rest.slice(0, cut).replace(/(?<=[^\\/])[\\/]+$/, ''), rest.slice(cut)];
}

export const PATH_FILTERS: Registry<Plugin> = {
  basename: onPath(basename),
  dirname: onPath(dirname),
  splitext: onPath((path) => tuple(splitExtension(path))),
  normpath: onPath(normalizePath),
  path_join: plugin([], (parts) => (typeof parts === 'string' ? parts : joinPath(...asPaths(parts)))),
  commonpath: plugin([], (paths) => commonPath(asPaths(paths))),
  relpath: plugin(['start?'], (path, start = '.') => relative(asPath(start), asPath(path)) || '.'),
  realpath: onPath((path, { outside }) => realPath(path, outside)),
  expanduser: onPath((path, { outside }) => expandUser(path, (user) => outside.home(user))),
  expandvars: onPath((path, setting) =>
    expandVariables(path, (name) => {
      const value = readEnv(setting, name);
      return value === undefined ? value : str(value);
    }),
  ),
  fileglob: onPath((pattern, { project }) => globFiles(project.files, pattern)),
  win_basename: onPath((path) => splitWindowsPath(path)[1]),
  win_dirname: onPath((path) => splitWindowsPath(path)[0]),
  win_splitdrive: onPath((path) => tuple(splitDrive(path))),
};

function pathTest(holds: (found: PathFacts) => boolean): Plugin {
  return onPath((path, { outside }) => {
    const found = outside.inspect(path);
    return found !== undefined && holds(found);
  });
}

export const PATH_TESTS: Registry<Plugin> = named({
  'abs is_abs': onPath((path) => path.startsWith('/')),
  'directory is_dir': pathTest(({ kind }) => kind === 'directory'),
  'file is_file': pathTest(({ kind }) => kind === 'file'),
  'link is_link': pathTest(({ isLink }) => isLink),
  'mount is_mount': pathTest(({ isMount }) => isMount),
  exists: pathTest(({ kind }) => kind !== 'broken link'),
  link_exists: pathTest(() => true),
  'same_file is_same_file': callPlugin(['f2'], ({ templar }, ...paths) => {
    const [first, second] = paths.map(asPath).map((path) => {
      const found = templar.setting.outside.inspect(path);
      if (!found || found.kind === 'broken link') throw new TowlineError(`there is no file ${path}`);
      return found.identity;
    });
    return first === second;
  }),
});
