import { dirname, join, resolve } from 'node:path';
import { ParseError } from '../source/error.ts';
import { type Position, positionOf } from '../source/position.ts';
import { isDict, type Raw, type RawDict } from '../values/value.ts';
import { BLOCK_KEYWORDS, checkKeywords, checkVars, dictAt, listAt } from './keywords.ts';
import { checkNesting, type Loading, loadEntry, staticName } from './loading.ts';
import { ancestry, type Block, builtinName, type Level, playOf, type Step, type Task } from './model.ts';
import { importRole } from './role.ts';
import { readTask, withKeywords } from './task.ts';

function emptyBlock(keywords: RawDict, parent: Level, at = positionOf(keywords)): Block {
  const block: Block = { kind: 'block', keywords, parent, role: parent.role, at, steps: [], rescue: [], always: [] };
  checkNesting(block);
  return block;
}

/** The block for what an include brings. `variables` are its loop's. */
export function inclusionBlock(task: Task, variables: RawDict): Block {
  const { role, at } = task;
  const passing = (vars: RawDict, parent: Level | undefined): Level => ({
    kind: 'include',
    keywords: new Map([['vars', vars]]),
    parent,
    role,
    at,
  });
  const apply = dictAt(task.args, 'apply');
  checkKeywords(apply, BLOCK_KEYWORDS, "'apply'");
  const own = passing(dictAt(task.keywords, 'vars'), task.parent);
  return emptyBlock(apply, variables.size > 0 ? passing(variables, own) : own, at);
}

function readBlock(loading: Loading, entry: RawDict, parent: Level, handler: boolean): Block {
  checkKeywords(entry, BLOCK_KEYWORDS, 'a Block');
  checkVars(entry);
  if (!entry.has('block')) {
    throw new ParseError("'rescue' and 'always' cannot be used without 'block'", { at: positionOf(entry) });
  }
  const block = emptyBlock(entry, parent);
  const part = (key: string): Step[] => readSteps(loading, listAt(entry, key), block, handler);
  return Object.assign(block, { steps: part('block'), rescue: part('rescue'), always: part('always') });
}

/** Where an included or imported file of tasks is: beside the files that led to it, or in the role or playbook. */
export function findTasksFile({ project }: Loading, task: Task, name: string): string {
  const beside = ancestry(task).flatMap(({ at, role }) => (at && role === task.role ? [dirname(at.file)] : []));
  const role = task.role
    ? [join(task.role.path, task.handler ? 'handlers' : 'tasks'), join(task.role.path, 'tasks')]
    : [];
  const { folder } = playOf(task);
  const folders = [...beside.slice(0, 1), ...role, ...beside.slice(1), task.role?.path ?? folder, folder];
  const places = [...new Set(folders.map((base) => resolve(base, name)))];
  const found = places.find((path) => project.files.kind(path) === 'file');
  if (found) return found;
  throw new ParseError(`Could not find or access '${name}'`, { at: task.at, hint: `Looked for ${places.join(', ')}` });
}

export function readTasksFile(loading: Loading, path: string, parent: Level, handler: boolean): Step[] {
  const content = loading.project.readYaml(path) ?? [];
  if (Array.isArray(content)) return readSteps(loading, content, parent, handler);
  throw new ParseError('A file of tasks must hold a list of tasks', { at: { file: path, line: 1, column: 1 } });
}

/** The block that an import leaves in its place, which passes the import's keywords down. */
function importBlock(task: Task, parent: Level): Block {
  const name = builtinName(task.action);
  if (task.loop) {
    const hint = `Use ${name.replace('import', 'include')} instead.`;
    throw new ParseError(`You cannot use loops on '${name}' statements.`, { at: task.at, hint });
  }
  return emptyBlock(withKeywords(task.keywords, [['name', undefined]]), parent);
}

function importTasks(loading: Loading, task: Task, parent: Level): Block {
  checkKeywords(task.args, new Set(['file', '_raw_params']), 'import_tasks');
  const block = importBlock(task, parent);
  const name = staticName(loading, task.args.get('file') ?? task.args.get('_raw_params'), task, task.at);
  return Object.assign(block, {
    steps: readTasksFile(loading, findTasksFile(loading, task, name), block, task.handler),
  });
}

function readStep(loading: Loading, entry: Raw, at: Position | undefined, parent: Level, handler: boolean): Step {
  if (!isDict(entry)) throw new ParseError('A task must be a dictionary', { at });
  if (entry.has('block') || entry.has('rescue') || entry.has('always'))
    return readBlock(loading, entry, parent, handler);
  const task = readTask(entry, parent, handler);
  const name = builtinName(task.action);
  if (handler && (name === 'import_role' || name === 'include_role')) {
    throw new ParseError(`Using '${name}' as a handler is not supported.`, { at });
  }
  if (name === 'import_tasks') return importTasks(loading, task, parent);
  if (name !== 'import_role') return task;
  const block = importBlock(task, parent);
  block.steps.push(importRole(loading, task, block));
  return block;
}

export function readSteps(loading: Loading, entries: Raw[], parent: Level, handler: boolean): Step[] {
  return entries.flatMap((entry, i) => {
    const at = positionOf(entries, i);
    return entry === null ? [] : loadEntry(loading, at, () => readStep(loading, entry, at, parent, handler));
  });
}

/** Handlers as the blocks that Ansible sees: bare tasks in a row are one, and `rescue` and `always` are not run. */
export function handlerBlocks(steps: readonly Step[]): Task[][] {
  const flat = (step: Step): Task[] => (step.kind === 'task' ? [step] : step.steps.flatMap(flat));
  const blocks: Task[][] = [[]];
  for (const step of steps) {
    if (step.keywords.has('block')) blocks.push(flat(step), []);
    else blocks.at(-1)?.push(...flat(step));
  }
  return blocks.filter((block) => block.length > 0);
}
