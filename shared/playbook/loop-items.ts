import { firstFound } from '../lookups/first-found.ts';
import { Range, typeName } from '../python/types.ts';
import { placed, TowlineError } from '../source/error.ts';
import { positionOf } from '../source/position.ts';
import type { Templar } from '../templating/templar.ts';
import { sourceOf, type Value } from '../values/value.ts';
import { asList } from './keywords.ts';
import { builtinName, type Task } from './model.ts';

/** Whether a loop's items end with its task. Only then may they be read as they are needed, with that task's secrecy. */
export function keepsItems({ keywords, action }: Task): boolean {
  return !keywords.has('register') && !builtinName(action).startsWith('include_');
}

/** The items of a task's `loop` or `with_*`. */
export function loopItems(task: Task, templar: Templar): Value[] {
  const { loop, keywords, action } = task;
  const { terms = null, with: lookup } = loop ?? {};
  const at = positionOf(keywords, lookup ? `with_${lookup}` : 'loop');
  try {
    if (lookup) {
      const resolved = templar.resolve(terms);
      // Even None is a term: `with_items` runs once for it.
      const given = Array.isArray(resolved) ? resolved : [resolved];
      if (/^(?:ansible\.\w+\.)?first_found$/.test(lookup))
        return firstFound(given, new Map(), templar, sourceOf(action));
      const lists = given.map((term) => (term instanceof Range ? [...term] : term));
      const found = templar.lookup(lookup, lists, new Map(), true);
      return asList(templar.finalize(found));
    }
    const items = templar.finalize(terms, keepsItems(task) ? 'looping' : 'storing');
    if (Array.isArray(items)) return items;
    throw new TowlineError(`The \`loop\` value must resolve to a 'list', not '${typeName(items)}'.`, {
      hint: items instanceof Map ? "Add '| dict2items'." : "If it is a lookup, use 'query' in its place.",
    });
  } catch (error) {
    throw placed(error, at);
  }
}
