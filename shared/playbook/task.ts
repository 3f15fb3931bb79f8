import { ParseError } from '../source/error.ts';
import { locate, type Position, positionOf } from '../source/position.ts';
import { nearest } from '../text/nearest.ts';
import { authored, isDict, type Raw, type RawDict, sourceOf, Template } from '../values/value.ts';
import { parseKeyValues } from './key-values.ts';
import {
  checkKeywords,
  checkVariableName,
  checkVars,
  dictAt,
  HANDLER_KEYWORDS,
  INCLUDE_KEYWORDS,
  LOOP_CONTROL_KEYWORDS,
  TASK_KEYWORDS,
} from './keywords.ts';
import { builtinName, COMMANDS, type Level, type Task } from './model.ts';

/** For these, bare text that is one template is a file name or the like, never a dict of arguments. */
const TAKES_TEXT = new Set([...COMMANDS, 'include_tasks', 'import_tasks', 'include_vars', 'meta']);

type Call = Pick<Task, 'action' | 'args' | 'argumentSets'>;

function textPosition(raw: Raw | undefined, fallback: Position | undefined): Position | undefined {
  return (raw instanceof Template && raw.at) || fallback;
}

function readCall(action: string | Template, given: Raw, entry: RawDict, key: string): Call {
  if (given === null || isDict(given)) return { action, args: given ?? new Map(), argumentSets: [] };
  const at = positionOf(entry, key);
  const text = sourceOf(given);
  const name = builtinName(action);
  if (text === undefined) {
    throw new ParseError(`The arguments of '${name}' must be a dictionary or a string`, {
      at,
      hint: Array.isArray(given) ? "Remove the '-' before each argument." : 'Quote the value.',
    });
  }
  const args = parseKeyValues(text, textPosition(given, at), { commandLike: COMMANDS.has(name) });
  const bare = args.get('_raw_params');
  if (!(bare instanceof Template) || TAKES_TEXT.has(name)) return { action, args, argumentSets: [] };
  args.delete('_raw_params');
  return { action, args, argumentSets: [bare] };
}

/** `action: copy src=a` and `action: {module: copy, src: a}`. */
function readActionKeyword(given: Raw, entry: RawDict, key: string): Call {
  const at = positionOf(entry, key);
  const line = isDict(given) ? given.get('module') : given;
  const [, name, rest = ''] = /^\s*((?:\{\{.*?\}\}|\S)+)\s*(.*)$/s.exec(sourceOf(line) ?? '') ?? [];
  if (name === undefined) throw new ParseError("'action' names no module", { at });
  const call = readCall(authored(name, at), authored(rest, at), entry, key);
  if (!isDict(given)) return call;
  const beside = [...given].filter(([word]) => word !== 'module' && word !== 'args');
  return withArgs({ ...call, args: new Map([...beside, ...call.args]) }, given);
}

function withArgs(call: Call, entry: RawDict): Call {
  const extra = entry.get('args');
  if (extra === undefined || extra === null) return call;
  if (extra instanceof Template) return { ...call, argumentSets: [extra, ...call.argumentSets] };
  return { ...call, args: new Map([...dictAt(entry, 'args'), ...call.args]) };
}

function findAction(entry: RawDict, keys: readonly string[], known: ReadonlySet<string>): string {
  const candidates = keys.filter(
    (key) => key === 'action' || key === 'local_action' || !(known.has(key) || key.startsWith('with_')),
  );
  const [first, second] = candidates;
  if (first === undefined) throw new ParseError('no module/action detected in task.', { at: positionOf(entry) });
  if (second === undefined) return first;
  const slip = candidates.find((key) => nearest(key, known));
  throw new ParseError(`conflicting action statements: ${first}, ${second}`, {
    at: positionOf(entry, slip ?? second),
    hint: slip
      ? `Did you mean '${nearest(slip, known)}' for '${slip}'?`
      : "A task has one module. If one of these is the module's argument, indent it.",
  });
}

function readLoop(entry: RawDict, keys: readonly string[]): Task['loop'] {
  const [key, other] = keys.filter((word) => word === 'loop' || word.startsWith('with_'));
  if (other) throw new ParseError(`duplicate loop in task: ${other}`, { at: positionOf(entry, other) });
  if (entry.has('loop_control')) checkKeywords(dictAt(entry, 'loop_control'), LOOP_CONTROL_KEYWORDS, 'a LoopControl');
  if (!key) return undefined;
  const terms = entry.get(key) ?? null;
  if (key === 'loop') return terms === null ? undefined : { with: undefined, terms };
  if (terms === null)
    throw new ParseError(`you must specify a value when using ${key}`, { at: positionOf(entry, key) });
  return { with: key.slice('with_'.length), terms };
}

/** Reads one task. Its module is not looked up here, so an unknown one fails only if it is reached. */
export function readTask(entry: RawDict, parent: Level, handler: boolean): Task {
  const keys = Array.from(entry.keys(), String);
  const key = findAction(entry, keys, handler ? HANDLER_KEYWORDS : TASK_KEYWORDS);
  const given = entry.get(key) ?? null;
  const named =
    key === 'action' || key === 'local_action'
      ? readActionKeyword(given, entry, key)
      : readCall(key, given, entry, key);
  const name = builtinName(named.action);
  if (name === 'include') {
    throw new ParseError("'include' was removed from Ansible in 2.16", {
      at: positionOf(entry, key),
      hint: 'Use include_tasks or import_tasks.',
    });
  }
  if (name === 'include_tasks' || name === 'include_role') {
    const own = keys.filter((word) => word === key || word.startsWith('with_'));
    checkKeywords(entry, new Set([...INCLUDE_KEYWORDS, ...own]), `${name}; give it under 'apply'`);
  }
  checkVars(entry);
  if (entry.get('register')) checkVariableName(entry.get('register') ?? null, entry, 'register');
  const { action, args, argumentSets } = withArgs(named, entry);
  return {
    kind: 'task',
    keywords: key === 'local_action' ? withKeywords(entry, [['delegate_to', 'localhost']]) : entry,
    parent,
    role: parent.role,
    at: positionOf(entry),
    action,
    args,
    argumentSets,
    loop: readLoop(entry, keys),
    handler,
  };
}

/** A copy of an entry with some keywords set, or removed by `undefined`. It keeps the positions. */
export function withKeywords(entry: RawDict, changes: readonly (readonly [string, Raw | undefined])[]): RawDict {
  const copy = new Map(entry);
  for (const [key, value] of changes) {
    if (value === undefined) copy.delete(key);
    else copy.set(key, value);
  }
  const at = positionOf(entry);
  if (at) locate(copy, at, new Map([...copy.keys()].map((key) => [key, positionOf(entry, key) ?? at])));
  return copy;
}

/** A task that Ansible adds by itself, such as gathering facts. */
export function implicitTask(parent: Level, action: string, args: RawDict, keywords: [string, Raw][]): Task {
  const { role, at } = parent;
  const call = { action, args, argumentSets: [] };
  return { kind: 'task', keywords: new Map(keywords), parent, role, at, ...call, loop: undefined, handler: false };
}
