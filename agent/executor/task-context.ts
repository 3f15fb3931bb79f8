import { statSync } from 'node:fs';
import { requireInProject } from '#shared/lookups/search.ts';
import { asList } from '#shared/playbook/keywords.ts';
import { ancestry, type Block, playOf, type Role, type Task, tasksOf } from '#shared/playbook/model.ts';
import { searchPathOf } from '#shared/variables/magic.ts';
import type { TaskContext } from '../module/module.ts';
import { resolveModule } from '../modules/catalogue.ts';
import type { Evaluation } from './evaluation.ts';
import type { Run } from './state.ts';

/** The play's own tasks, and those of the includes that led here. */
function knownTasks(task: Task): Task[] {
  const included = ancestry(task).filter(({ parent }) => parent?.kind === 'include') as (Block | Role)[];
  return [...tasksOf([...playOf(task).sections.flat(), ...included.filter(({ kind }) => kind === 'block')])];
}

/** Whether nothing will read or show the task's result if it succeeds. */
export function isUnread({ options }: Run, task: Task): boolean {
  return options.terse === true && !task.keywords.has('register');
}

/** A name that is no absolute path means a file of the project, which other programs seldom write during a run. */
function isOwn(name: string): boolean {
  return !/^[/~]/.test(name);
}

/** A lookup's command or a background job may rewrite a template while no task makes a change. */
function versionOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${path}\0${stats?.size}\0${stats?.mtimeMs}`;
}

/** What a module may ask of the project and of its task's variables. */
export function taskContext(run: Run, task: Task, evaluation: Evaluation): TaskContext {
  const { scopes, emit, modules } = run;
  const { project } = scopes;
  return {
    resultUnread: isUnread(run, task),
    async find(folder, name) {
      const searchPath = searchPathOf(task);
      const seek = (): string => requireInProject(project.files, searchPath, folder, name);
      const found = isOwn(name) ? modules.untilChange(`${folder}\0${name}\0${searchPath}`, seek) : seek();
      return project.onDisk?.(found) ?? found;
    },
    async render(path, options) {
      const file = isOwn(options?.name ?? path)
        ? modules.untilChange(versionOf(path), () => project.readFile(path))
        : undefined;
      return evaluation.templar.renderFile(path, options, file);
    },
    async decrypt(path) {
      if (!project.isEncrypted(path)) return undefined;
      evaluation.secrecy.secret = true;
      return project.readFile(path).content;
    },
    variable: async (name) => evaluation.variable(name),
    async upcoming(names, parameter) {
      const wanted = names.map(resolveModule);
      return knownTasks(task)
        .filter(({ action }) => typeof action === 'string' && wanted.includes(resolveModule(action) ?? ''))
        .flatMap(({ args }) => asList(args.get(parameter)))
        .filter((value) => typeof value === 'string');
    },
    warn: (message) => emit({ type: 'warning', message, at: task.at, secret: evaluation.secrecy.secret }),
  };
}
