import { isLazy } from './lazy.ts';
import { Deferred, OMIT, type Raw, Secret, Sequence, Template, Undefined, type Value, Withheld } from './value.ts';

/**
 * Lists and dicts known to be plain all the way down. They are shared, never copied and never walked again, which is
 * what keeps a loop over a long list linear. Small ones are cheaper to walk than to record.
 */
const settled = new WeakSet<object>();
const WORTH_RECORDING = 64;
const MAX_DEPTH = 100;

/** How many values had to be looked at, or -1 if one is not plain. */
function cost(raw: Raw, depth: number): number {
  if (typeof raw !== 'object' || raw === null) return 1;
  const isList = Array.isArray(raw);
  if (!isList && !(raw instanceof Map)) {
    const waits = raw instanceof Template || raw instanceof Secret || raw instanceof Deferred;
    return waits || raw instanceof Undefined || raw instanceof Withheld || raw === OMIT ? -1 : 1;
  }
  if (settled.has(raw)) return 1;
  if (raw instanceof Sequence || isLazy(raw) || depth > MAX_DEPTH) return -1;
  let total = 1;
  for (const member of isList ? raw : raw.values()) {
    const part = cost(member, depth + 1);
    if (part < 0) return -1;
    total += part;
  }
  if (total >= WORTH_RECORDING) settled.add(raw);
  return total;
}

/** Whether stored data has nothing in it to evaluate. Nothing that needs evaluating may be put in it afterwards. */
export function settle(raw: Raw): raw is Value {
  return cost(raw, 0) >= 0;
}

export function isSettled(container: object): boolean {
  return settled.has(container);
}

/** For a container made only of what settled ones hold. */
export function markSettled<T extends object>(container: T): T {
  settled.add(container);
  return container;
}
