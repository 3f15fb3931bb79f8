import { isLazy } from './lazy.ts';
import { PyObject, type Raw, Sequence, type Value } from './value.ts';

/**
 * Lists and dicts known to be plain all the way down. They are shared, never copied and never walked again, which is
 * what keeps a loop over a long list linear. Small ones are cheaper to walk than to record.
 */
const settled = new WeakSet<object>();
const unsettled = new WeakSet<object>();
const WORTH_RECORDING = 24;
const MAX_DEPTH = 100;

/** How many values had to be looked at, or -1 if one is not plain. */
function cost(raw: Raw, depth: number, records: boolean): number {
  if (typeof raw !== 'object' || raw === null) return 1;
  const isList = Array.isArray(raw);
  // The objects that are data, such as dates, are those that can be compared.
  if (!isList && !(raw instanceof Map)) return raw instanceof PyObject && raw.compare ? 1 : -1;
  if (settled.has(raw)) return 1;
  if (raw instanceof Sequence || isLazy(raw) || unsettled.has(raw) || depth > MAX_DEPTH) return -1;
  let total = 1;
  for (const member of isList ? raw : raw.values()) {
    const part = cost(member, depth + 1, records);
    if (part < 0 && total >= WORTH_RECORDING) unsettled.add(raw);
    if (part < 0) return -1;
    total += part;
    if (!records && total >= WORTH_RECORDING) return -1;
  }
  if (total >= WORTH_RECORDING) settled.add(raw);
  return total;
}

/** Whether stored data has nothing in it to evaluate. Nothing that needs evaluating may be put in it afterwards. */
export function settle(raw: Raw): raw is Value {
  return cost(raw, 0, true) >= 0;
}

/** Whether a value that may still change is plain now, as far as a quick look tells. */
export function isPlain(value: Value): boolean {
  return cost(value, 0, false) >= 0;
}

export function isSettled(container: object): boolean {
  return settled.has(container);
}

/** For a container made only of what settled ones hold. */
export function markSettled<T extends object>(container: T): T {
  settled.add(container);
  return container;
}
