import { findInProject } from '../lookups/search.ts';
import { builtinName, type Level, type Play, type Task, tasksOf } from '../playbook/model.ts';
import { asTowlineError, type TowlineError } from '../source/error.ts';
import { type Position, positionOf } from '../source/position.ts';
import type { Value } from '../values/value.ts';
import type { Definition } from './ladder.ts';
import { searchPathOf } from './magic.ts';
import type { Scopes } from './scopes.ts';

/** What a variable comes to at one place. */
interface Finding {
  /** The winner first. */
  readonly definitions: readonly Definition[];
  readonly value: Value | undefined;
  /** Why there is no value, although there is a definition. */
  readonly error: TowlineError | undefined;
  readonly secret: boolean;
}

export function findVariable(scopes: Scopes, level: Level | undefined, host: string, name: string): Finding {
  const ladder = scopes.ladder(level, host);
  const definitions = ladder.definitions(name);
  const secrecy = { secret: false };
  const raw = ladder.get(name);
  try {
    const value = raw === undefined ? undefined : scopes.templar(ladder, level, secrecy).finalize(raw);
    return { definitions, value, error: undefined, ...secrecy };
  } catch (error) {
    return { definitions, value: undefined, error: asTowlineError(error), ...secrecy };
  }
}

function everyTask(play: Play): Task[] {
  return [...tasksOf(play.sections.flat()), ...play.handlers.flat()];
}

/** The tasks of a play for which another definition wins than for the play as a whole, by that definition. */
export function exceptionsIn(scopes: Scopes, play: Play, host: string, name: string): [Task, ...Task[]][] {
  const winner = (level: Level): unknown => scopes.ladder(level, host).definitions(name)[0]?.layer.values;
  const usual = winner(play);
  const groups = new Map<unknown, [Task, ...Task[]]>();
  for (const task of everyTask(play)) {
    const own = winner(task);
    if (groups.has(own)) groups.get(own)?.push(task);
    else if (own !== usual && scopes.ladder(task, host).origin(name)) groups.set(own, [task]);
  }
  return [...groups.values()];
}

interface Setter {
  readonly how: 'set_fact' | 'register' | 'include_vars';
  readonly at: Position | undefined;
}

function setterOf({ project }: Scopes, task: Task, name: string): Setter | undefined {
  const action = builtinName(task.action);
  if (task.keywords.get('register') === name) return { how: 'register', at: positionOf(task.keywords, 'register') };
  if (action === 'set_fact' && task.args.has(name)) return { how: action, at: positionOf(task.args, name) ?? task.at };
  if (action !== 'include_vars') return undefined;
  if (task.args.has('name')) return task.args.get('name') === name ? { how: action, at: task.at } : undefined;
  const file = task.args.get('file') ?? task.args.get('_raw_params');
  const path = typeof file === 'string' ? findInProject(project.files, searchPathOf(task), 'vars', file) : undefined;
  const values = path && project.files.kind(path) === 'file' ? project.readVariables(path) : undefined;
  return values?.has(name) ? { how: action, at: positionOf(values, name) ?? task.at } : undefined;
}

/** The tasks that set the variable while the play runs, as far as can be told before it does. */
export function settersIn(scopes: Scopes, play: Play, name: string): Setter[] {
  return everyTask(play).flatMap((task) => setterOf(scopes, task, name) ?? []);
}
