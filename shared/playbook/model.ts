import type { Position } from '../source/position.ts';
import { withoutBuiltin } from '../text/short-name.ts';
import type { Raw, RawDict, Template } from '../values/value.ts';
import type { Layer } from '../variables/layer.ts';

/** Anything that passes keywords and variables down to the tasks under it. */
export interface Level {
  /** `include` stands where a dynamic include was, and passes down nothing but its variables. */
  readonly kind: 'playbook' | 'play' | 'role' | 'block' | 'include' | 'task';
  readonly keywords: RawDict;
  readonly parent: Level | undefined;
  readonly role: Role | undefined;
  readonly at: Position | undefined;
}

export interface Task extends Level {
  readonly kind: 'task';
  /** The module or action as written. */
  readonly action: string | Template;
  readonly args: RawDict;
  /** Templates that each give a whole dict of arguments, weaker than `args`. */
  readonly argumentSets: readonly Template[];
  /** `with` names the lookup of a `with_*` form. */
  readonly loop: { readonly with: string | undefined; readonly terms: Raw } | undefined;
  readonly handler: boolean;
}

/** A block, or the tasks that an import or include brought. */
export interface Block extends Level {
  readonly kind: 'block';
  readonly steps: Step[];
  readonly rescue: Step[];
  readonly always: Step[];
}

/** One use of a role: what its files hold, and what this use passes to it. */
export interface Role extends Level {
  readonly kind: 'role';
  /** As shown before a task's name: with its collection, if it has one. */
  readonly name: string;
  readonly shortName: string;
  readonly collection: string | undefined;
  readonly path: string;
  /** Equal for two uses that Ansible runs only once. */
  readonly identity: string;
  readonly allowDuplicates: boolean;
  /** The roles that depend on or include this one, outermost first. */
  readonly chain: readonly Role[];
  /** Brought by include_role or import_role, not by a play or a dependency. */
  readonly included: boolean;
  readonly defaults: readonly Layer[];
  readonly vars: readonly Layer[];
  /** The `vars` keyword of this use. */
  readonly given: Layer;
  readonly params: Layer;
  readonly dependencies: Role[];
  readonly steps: Step[];
  readonly handlers: Step[];
}

export type Step = Task | Block | Role;

export interface Play extends Level {
  readonly kind: 'play';
  /** The folder of the playbook file that holds it. */
  readonly folder: string;
  /** The roles whose defaults and vars the whole play sees. A public include_role adds to it. */
  readonly roles: Role[];
  /** pre_tasks; roles and tasks; post_tasks. Handlers are flushed after each. */
  readonly sections: Step[][];
  /** In the order of running. Each inner list was written as one block, which matters when names repeat. */
  readonly handlers: Task[][];
}

/** A level and those above it, innermost first. */
export function ancestry(level: Level): Level[] {
  const levels: Level[] = [];
  for (let current: Level | undefined = level; current; current = current.parent) levels.push(current);
  return levels;
}

export function playOf(level: Level): Play {
  return level.kind === 'play' || !level.parent ? (level as Play) : playOf(level.parent);
}

/** Every task that is known before the run, in order. A dynamic include is one task. `mainOnly` leaves out `rescue` and `always`. */
export function* tasksOf(steps: readonly Step[], { mainOnly = false } = {}): Generator<Task> {
  for (const step of steps) {
    if (step.kind === 'task') yield step;
    else if (step.kind === 'role') yield* tasksOf([...step.dependencies, ...step.steps], { mainOnly });
    else yield* tasksOf(mainOnly ? step.steps : [...step.steps, ...step.rescue, ...step.always], { mainOnly });
  }
}

/** The modules that take a command line. */
export const COMMANDS: ReadonlySet<string> = new Set(['command', 'shell', 'raw', 'script']);

/** An action's name without the collection, if that is Ansible's own. */
export function builtinName(action: string | Template): string {
  return typeof action === 'string' ? withoutBuiltin(action) : action.source;
}

/** Whether this is include_tasks or include_role, or stands where one was. */
export function isInclude(level: Level): boolean {
  if (level.kind !== 'task') return level.kind === 'include';
  const name = builtinName((level as Task).action);
  return name === 'include_tasks' || name === 'include_role';
}
