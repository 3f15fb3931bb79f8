import { basename, join, resolve } from 'node:path';
import type { ProjectFiles } from '../project/files.ts';
import { compileRegex } from '../python/regex.ts';
import { TowlineError } from '../source/error.ts';
import { searchPathOf } from '../variables/magic.ts';
import { playOf, type Task } from './model.ts';

interface FolderChoice {
  /** 0 for all levels. */
  readonly depth: number;
  readonly files_matching: string | undefined;
  readonly ignore_files: readonly string[];
}

/** The files that include_vars' `dir` reads, in order. */
export function filesOfFolder(files: ProjectFiles, task: Task, dir: string, choice: FolderChoice): string[] {
  const beside = searchPathOf(task).at(task.role ? 0 : -2) ?? playOf(task).folder;
  const root = resolve(beside, task.role && dir.split('/')[0] !== 'vars' ? 'vars' : '.', dir);
  if (files.kind(root) !== 'directory') throw new TowlineError(`${root} directory does not exist`);
  const wanted = (name: string): boolean =>
    (!choice.files_matching || compileRegex(choice.files_matching).test(name)) &&
    !choice.ignore_files.some((pattern) => compileRegex(`${pattern}$`).test(name));
  const walk = (folder: string, depth: number): string[] => {
    const entries = files.list(folder).map((name) => join(folder, name));
    const deeper =
      choice.depth > 0 && depth >= choice.depth ? [] : entries.filter((each) => files.kind(each) === 'directory');
    const here = entries.filter((each) => files.kind(each) === 'file' && wanted(basename(each)));
    return [...here, ...deeper.flatMap((each) => walk(each, depth + 1))];
  };
  return walk(root, 1);
}
