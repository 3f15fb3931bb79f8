import { relative } from 'node:path';
import { LOCAL_NAMES } from '../inventory/inventory.ts';
import { dictAt } from '../playbook/keywords.ts';
import { ancestry, builtinName, type Level, type Play, type Task } from '../playbook/model.ts';
import type { Position } from '../source/position.ts';
import { toBoolean } from '../values/boolean.ts';
import { isScalar, type Raw, sourceOf } from '../values/value.ts';

/** They change nothing, and mean the same on any machine. */
const PORTABLE = new Set([
  ...['assert', 'debug', 'fail', 'set_fact', 'include_vars', 'wait_for', 'wait_for_connection', 'pause', 'meta'],
  ...['group_by', 'set_stats', 'validate_argument_spec'],
]);
const INCLUDES = new Set(['include_tasks', 'include_role']);
/** On a controller these fetch and unpack what a later task copies, or look at the project's files. */
const STAGING = new Set(['get_url', 'unarchive', 'tempfile']);
const READING = new Set(['stat', 'find', 'slurp']);

/** The arguments in which a controller's task names a path. */
export const PATH_ARGUMENTS: readonly string[] = ['dest', 'path', 'paths', 'src', 'name'];

/** A play whose only hosts are the controller itself. */
export function isLocalhostPlay(matched: readonly string[]): boolean {
  return matched.length > 0 && matched.every((host) => LOCAL_NAMES.includes(host));
}

export function isLocalConnection(connection: string | undefined): boolean {
  return builtinName(connection ?? '') === 'local';
}

/** `connection: local` on a task or block sends it to the controller, as `delegate_to: localhost` does. */
function hasOwnLocalConnection(task: Task): boolean {
  for (let level: Task['parent'] = task; level && level.kind !== 'play'; level = level.parent) {
    if (level.keywords.has('connection')) return isLocalConnection(sourceOf(level.keywords.get('connection')));
  }
  return false;
}

/** Whether a host's task is meant to run on a controller, or as `fetch` to write there. `delegate` is never the host. */
export function isForController(task: Task, module: string, delegate: string | undefined): boolean {
  if (delegate !== undefined) return LOCAL_NAMES.includes(delegate);
  return builtinName(module) === 'fetch' || hasOwnLocalConnection(task);
}

/** A template counts as true. */
function isTrue(raw: Raw | undefined): boolean {
  return raw !== undefined && (!isScalar(raw) || toBoolean(raw) === true);
}

/** A keyword as the nearest level that has it writes it. */
export function inherited(level: Level | undefined, key: string): Raw | undefined {
  return (level && ancestry(level).find(({ keywords }) => keywords.has(key)))?.keywords.get(key) ?? undefined;
}

export function isRunOnce(level: Level | undefined): boolean {
  return isTrue(inherited(level, 'run_once'));
}

/** Whether a task, as it is written, is for the play's first host alone. Others then evaluate nothing of it but `when`. */
export function isForFirstHost(task: Task): boolean {
  const { action, args, argumentSets } = task;
  if (typeof action !== 'string' || !isScalar(inherited(task, 'run_once')) || !isRunOnce(task)) return false;
  const delegate = inherited(task, 'delegate_to');
  const unsettled = argumentSets.length > 0 || !isScalar(args.get('method') ?? null) || !isScalar(delegate ?? null);
  return (
    !unsettled &&
    !isForController(task, action, sourceOf(delegate)) &&
    !isPortable(task, action, (name) => sourceOf(args.get(name)), false)
  );
}

/** Whether every host may run a task that was written for one machine. `argument` gives an argument as text. */
export function isPortable(
  task: Task,
  module: string,
  argument: (name: string) => string | undefined,
  onController: boolean,
): boolean {
  const name = builtinName(module);
  if (name === 'uri') return ['GET', 'HEAD'].includes(argument('method')?.toUpperCase() ?? 'GET');
  if (PORTABLE.has(name)) return true;
  // Unless its tasks inherit `run_once`, and so are placed one by one, only the first host includes them.
  if (INCLUDES.has(name))
    return (
      !isTrue(task.keywords.get('run_once')) ||
      isRunOnce(task.parent) ||
      isTrue(dictAt(task.args, 'apply').get('run_once'))
    );
  return (
    onController && (STAGING.has(name) || READING.has(name) || (name === 'file' && argument('state') === 'directory'))
  );
}

export function onlyReads(module: string): boolean {
  return READING.has(builtinName(module));
}

export function placeName(at: Position | undefined, root: string): string {
  return at ? `${relative(root, at.file)}:${at.line}` : '';
}

/** Whether a list of towline.yml has this task, by its name as written or by `FILE:LINE`. */
export function isListed(list: readonly string[], task: Task, root: string): boolean {
  return list.includes(sourceOf(task.keywords.get('name')) ?? '') || list.includes(placeName(task.at, root));
}

/** The host that runs a play's `run_once` tasks. Every host must agree on it, so a shuffled order does not count. */
export function firstHost(play: Play, hosts: readonly string[]): string | undefined {
  return (play.keywords.get('order') === 'shuffle' ? hosts.toSorted() : hosts)[0];
}
