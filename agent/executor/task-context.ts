import { findInProject, placesToSearch } from '#shared/lookups/search.ts';
import { asList } from '#shared/playbook/keywords.ts';
import { ancestry, type Block, playOf, type Role, type Task, tasksOf } from '#shared/playbook/model.ts';
import { TowlineError } from '#shared/source/error.ts';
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

/** What a module may ask of the project and of its task's variables. */
export function taskContext(run: Run, task: Task, evaluation: Evaluation): TaskContext {
  const { scopes, emit } = run;
  const { project } = scopes;
  return {
    resultUnread: isUnread(run, task),
    async find(folder, name) {
      const searchPath = searchPathOf(task);
      const found = findInProject(project.files, searchPath, folder, name);
      if (found) return project.onDisk?.(found) ?? found;
      const hint = `Looked for ${placesToSearch(searchPath, folder, name).join(', ')}`;
      throw new TowlineError(`Could not find or access '${name}'`, { hint });
    },
    render: async (path, options) => evaluation.templar.renderFile(path, options),
    async decrypt(path) {
      if (!project.isEncrypted(path)) return undefined;
      evaluation.secrecy.secret = true;
      return project.readFile(path).content;
    },
    variable: async (name) => evaluation.variable(name),
    async upcoming(modules, parameter) {
      const wanted = modules.map(resolveModule);
      return knownTasks(task)
        .filter(({ action }) => typeof action === 'string' && wanted.includes(resolveModule(action) ?? ''))
        .flatMap(({ args }) => asList(args.get(parameter)))
        .filter((value) => typeof value === 'string');
    },
    warn: (message) => emit({ type: 'warning', message, at: task.at, secret: evaluation.secrecy.secret }),
  };
}
