import type { Outcome } from '#shared/events/events.ts';
import { toJson } from '#shared/python/json.ts';
import { str } from '#shared/python/repr.ts';
import { type Dict, isDict, type Value } from '#shared/values/value.ts';

const NEVER_SHOWN = ['failed', 'skipped', 'exception', 'invocation', 'diff', 'warnings'];
const NOT_FOR_DEBUG = ['changed', 'skip_reason', 'ansible_loop_var', 'ansible_index_var', 'ansible_loop'];

/** The part of a result that Ansible prints. */
export function shownPart({ result, task }: Outcome): Dict {
  const debug = task.action === 'debug';
  if (debug && result.has('msg')) return new Map([['msg', result.get('msg') ?? null]]);
  const gathered = task.action === 'gather_facts' ? ['ansible_facts'] : [];
  const hidden = [...NEVER_SHOWN, ...gathered, ...(debug ? NOT_FOR_DEBUG : [])];
  return new Map([...result].filter(([key]) => !hidden.includes(String(key))));
}

/** JSON cannot sort keys of mixed types, so each is first made text, as it will be shown. */
function withTextKeys(value: Value): Value {
  if (Array.isArray(value)) return value.map(withTextKeys);
  if (!isDict(value)) return value;
  const mixed = new Set([...value.keys()].map((key) => typeof key)).size > 1;
  return new Map([...value].map(([key, member]) => [mixed ? str(key) : key, withTextKeys(member)]));
}

export function dumpJson(value: Value, indented: boolean): string {
  return toJson(withTextKeys(value), { sortKeys: true, ensureAscii: false, ...(indented ? { indent: 4 } : {}) });
}
