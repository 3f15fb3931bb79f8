import { repr } from '../python/repr.ts';
import { ParseError, TowlineError } from '../source/error.ts';
import { type Position, positionOf } from '../source/position.ts';
import { didYouMean } from '../text/nearest.ts';
import { toBoolean } from '../values/boolean.ts';
import { isDict, type Raw, type RawDict, type Scalar, type Value } from '../values/value.ts';
import type { Level } from './model.ts';

function keywords(...lists: (string | ReadonlySet<string>)[]): ReadonlySet<string> {
  return new Set(lists.flatMap((list) => (typeof list === 'string' ? list.split(' ') : [...list])));
}

const COMMON = keywords(
  'name vars tags collections connection port remote_user environment module_defaults no_log run_once debugger',
  'ignore_errors ignore_unreachable check_mode diff any_errors_fatal throttle timeout',
  'become become_user become_method become_flags become_exe',
);
export const ROLE_KEYWORDS = keywords(COMMON, 'when delegate_to delegate_facts');
export const BLOCK_KEYWORDS = keywords(ROLE_KEYWORDS, 'block rescue always notify');
export const TASK_KEYWORDS = keywords(
  ROLE_KEYWORDS,
  'action local_action args async poll changed_when failed_when loop loop_control notify register retries delay until',
);
export const HANDLER_KEYWORDS = keywords(TASK_KEYWORDS, 'listen');
export const INCLUDE_KEYWORDS = keywords(
  'name action args collections debugger ignore_errors loop loop_control no_log register run_once tags timeout vars',
  'when listen',
);
export const PLAY_KEYWORDS = keywords(
  COMMON,
  'hosts user order serial strategy max_fail_percentage force_handlers vars_files vars_prompt',
  'gather_facts gather_subset gather_timeout fact_path pre_tasks roles tasks post_tasks handlers',
);
export const IMPORT_PLAYBOOK_KEYWORDS = keywords(COMMON, 'when import_playbook ansible.builtin.import_playbook');
export const LOOP_CONTROL_KEYWORDS = keywords('loop_var index_var label pause extended extended_allitems break_when');

export function checkKeywords(entry: RawDict, known: ReadonlySet<string>, owner: string): void {
  for (const key of entry.keys()) {
    if (known.has(String(key))) continue;
    throw new ParseError(`'${key}' is not a valid attribute for ${owner}`, {
      at: positionOf(entry, key),
      hint: didYouMean(String(key), known),
    });
  }
}

/** Most keywords take one item as well as a list of them. */
export function asList<T extends Raw>(raw: T | T[] | undefined): T[] {
  if (raw === undefined || raw === null) return [];
  return Array.isArray(raw) ? (raw as T[]) : [raw];
}

/** A keyword that must hold a list, if it holds anything. */
export function listAt(entry: RawDict, key: string): Raw[] {
  const raw = entry.get(key) ?? [];
  if (!Array.isArray(raw)) throw new ParseError(`'${key}' must be a list`, { at: positionOf(entry, key) });
  return raw;
}

/** A keyword that must hold a dict, if it holds anything. */
export function dictAt(entry: RawDict, key: string): RawDict {
  const raw = entry.get(key) ?? new Map();
  if (!isDict(raw)) throw new ParseError(`'${key}' must be a dictionary`, { at: positionOf(entry, key) });
  return raw;
}

export interface Written {
  readonly raw: Raw;
  readonly at: Position | undefined;
}

/** The items of one entry's keyword, each with its position. In `when` alone, Ansible passes over an empty one. */
export function itemsAt(entry: RawDict, key: string): Written[] {
  const raw = entry.get(key);
  if (raw === undefined || raw === null) return [];
  const at = positionOf(entry, key);
  if (!Array.isArray(raw)) return [{ raw, at }];
  return raw.flatMap((item, i) => (item === null && key === 'when' ? [] : { raw: item, at: positionOf(raw, i) ?? at }));
}

/** A keyword whose items add up through the levels, such as `when` or `tags`. Outermost first. */
export function accumulated(level: Level, key: string): Written[] {
  const items: Written[] = [];
  for (let each: Level | undefined = level; each; each = each.parent) {
    if (each.keywords.has(key)) items.unshift(...itemsAt(each.keywords, key));
  }
  return items;
}

const RESERVED = keywords('true false none True False None not');

/** `name` is written in `entry`, at `key`. */
export function checkVariableName(name: Raw, entry: RawDict, key: Scalar): string {
  if (typeof name === 'string' && /^[A-Za-z_]\w*$/.test(name) && !RESERVED.has(name)) return name;
  throw new ParseError(`Invalid variable name '${typeof name === 'object' ? '{{ ... }}' : name}'.`, {
    at: positionOf(entry, key),
    hint: 'A name has only ASCII letters, digits and underscores, and does not start with a digit.',
  });
}

/** Checks the `vars` keyword, which every level may have. */
export function checkVars(entry: RawDict): void {
  if (!entry.has('vars')) return;
  const vars = dictAt(entry, 'vars');
  for (const name of vars.keys()) checkVariableName(name, vars, name);
}

export function expectBoolean(value: Value, key: string, at: Position | undefined): boolean {
  const flag = toBoolean(value);
  if (flag === undefined) throw new TowlineError(`'${key}' must be true or false, not ${repr(value)}`, { at });
  return flag;
}
