import { str } from '../python/repr.ts';
import { asTowlineError } from '../source/error.ts';
import { didYouMean } from '../text/nearest.ts';
import { sourceOf } from '../values/value.ts';
import { asList } from './keywords.ts';
import type { Loading } from './loading.ts';
import type { Play, Task } from './model.ts';

const evaluated = new WeakMap<Task, string>();

/** A handler's name is evaluated without any host's variables. One that needs them cannot be notified by name. */
export function handlerName(loading: Loading, handler: Task): string | undefined {
  const raw = handler.keywords.get('name');
  if (raw === undefined || raw === null) return undefined;
  try {
    if (!evaluated.has(handler)) evaluated.set(handler, str(loading.evaluate(raw, handler)));
  } catch (error) {
    asTowlineError(error);
  }
  return evaluated.get(handler);
}

/** In a role, a name or topic may also be called with the role's name before it. */
function spellings({ role }: Task, name: string): string[] {
  return role ? [name, `${role.name} : ${name}`, `${role.shortName} : ${name}`] : [name];
}

function namesOf(loading: Loading, handler: Task): string[] {
  const name = handlerName(loading, handler);
  return name === undefined ? [] : spellings(handler, name);
}

/** `listen` is never evaluated. */
function topicsOf(handler: Task): string[] {
  return asList(handler.keywords.get('listen')).flatMap((raw) => spellings(handler, sourceOf(raw) ?? String(raw)));
}

/** The handlers that a notification calls. Of equal names the last block's wins, and within a block the first. */
export function listenersOf(loading: Loading, play: Play, topic: string): Task[] {
  const handlers = play.handlers.toReversed().flat();
  const named = handlers.find((handler) => namesOf(loading, handler).includes(topic));
  const seen = new Set<string | undefined>();
  const listening = handlers.filter((handler) => {
    if (!topicsOf(handler).includes(topic)) return false;
    const name = handlerName(loading, handler);
    if (name && seen.has(name)) return false;
    seen.add(name);
    return true;
  });
  return [...new Set(named ? [named, ...listening] : listening)];
}

export function suggestTopic(loading: Loading, play: Play, topic: string): string | undefined {
  const known = play.handlers.flat().flatMap((handler) => [...namesOf(loading, handler), ...topicsOf(handler)]);
  return didYouMean(topic, known);
}
