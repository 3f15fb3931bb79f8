import { isInclude, type Level } from '../playbook/model.ts';
import { isDict } from '../values/value.ts';
import type { Layer } from './layer.ts';

/** The `vars` keywords of a level and of those above it, by their rung. Each list is weakest first. */
interface NestedVars {
  /** The play's, and over them those of each `import_playbook` that led to it. */
  readonly play: readonly Layer[];
  readonly task: readonly Layer[];
  readonly include: readonly Layer[];
}

const NONE: NestedVars = { play: [], task: [], include: [] };

const inherited = new WeakMap<Level, NestedVars>();

function inheritedBy({ parent }: Level): NestedVars {
  if (!parent) return NONE;
  return inherited.getOrInsertComputed(parent, () => nestedVars(parent));
}

export function nestedVars(level: Level): NestedVars {
  const outer = inheritedBy(level);
  const values = level.keywords.get('vars');
  if (!isDict(values) || level.kind === 'role') return outer;
  const { play, task, include } = outer;
  if (isInclude(level)) return { play, task, include: [...include, { name: 'include params', values }] };
  if (level.kind === 'block' || level.kind === 'task')
    return { play, task: [...task, { name: `${level.kind} vars`, values }], include };
  return {
    play: [{ name: level.kind === 'play' ? 'play vars' : 'import_playbook vars', values }, ...play],
    task,
    include,
  };
}
