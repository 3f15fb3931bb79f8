import { asList } from '#shared/playbook/keywords.ts';
import { builtinName } from '#shared/playbook/model.ts';
import { toJson } from '#shared/python/json.ts';
import { dict } from '#shared/values/plain.ts';
import { type Dict, isDict, isScalar, type Raw, type RawDict, sourceOf, type Value } from '#shared/values/value.ts';

const PARTS = ['block', 'rescue', 'always'];
/** An import brings tasks, handlers and defaults, and `meta` is the one task that a recap does not count. */
const SHAPING = ['import_tasks', 'import_role', 'meta'];
const STAND_IN = dict({ msg: 'This task is in an encrypted file, and was not sent to this host.' });

/** With Jinja as its text, and nothing of a `!vault` value. */
function spelt(raw: Raw): Value {
  if (Array.isArray(raw)) return raw.map(spelt);
  if (isDict(raw)) return new Map([...raw].map(([key, member]) => [key, spelt(member)]));
  return isScalar(raw) ? raw : (sourceOf(raw) ?? null);
}

function hollowEntries(entries: Raw | undefined): Dict[] {
  return asList(entries).filter(isDict).map(hollowEntry);
}

function hollowEntry(entry: RawDict): Dict {
  const shapes = [...entry.keys()].some((key) => SHAPING.includes(builtinName(String(key))));
  const kept: Dict = new Map();
  for (const [key, raw] of entry) {
    const name = builtinName(String(key));
    // What a skipped loop registers has an entry for each item.
    const loops = entry.has('register') && /^(loop$|loop_control$|with_)/.test(name);
    if (PARTS.includes(name)) kept.set(key, hollowEntries(raw));
    else if (loops || ['tags', 'register', ...(shapes ? [...SHAPING, 'args'] : [])].includes(name))
      kept.set(key, spelt(raw));
  }
  const vars = entry.get('vars');
  if (vars && /\{[{%]/.test(toJson(kept))) kept.set('vars', spelt(vars));
  return shapes || entry.has('block') ? kept : kept.set('ansible.builtin.fail', STAND_IN);
}

/** A file of tasks for a host that skips them all, with only what it needs to count them and to register the skips. */
export function hollowTasks(entries: Raw[]): string {
  return toJson(hollowEntries(entries));
}
