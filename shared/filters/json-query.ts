import type * as JmesPath from 'jmespath';
import { str } from '../python/repr.ts';
import { messageOf, TowlineError } from '../source/error.ts';
import { fromPlain, type Plain } from '../values/plain.ts';
import { type Dict, isDict, PyObject, type Value } from '../values/value.ts';

/** Runs a JMESPath query. The library sees a view of the data, so what it picks keeps its types and its order of keys. */
export function jsonQuery(data: Value, query: string): Value {
  const originals = new Map<unknown, Value>();

  function viewOfDict(dict: Dict): object {
    const holds = (key: string | symbol): boolean => typeof key === 'string' && dict.has(key);
    return new Proxy(Object.create(null), {
      // The library asks each object for this method.
      get: (_, key) =>
        holds(key) ? view(dict.get(String(key)) ?? null) : key === 'hasOwnProperty' ? holds : undefined,
      ownKeys: () => [...new Set(Array.from(dict.keys(), str))],
      getOwnPropertyDescriptor: (_, key) => (holds(key) ? { enumerable: true, configurable: true } : undefined),
    });
  }

  function view(value: Value): unknown {
    if (value instanceof PyObject) return str(value);
    if (Array.isArray(value)) return value.map(view);
    const seen = isDict(value) ? viewOfDict(value) : typeof value === 'bigint' ? Number(value) : value;
    if (typeof seen !== 'string') originals.set(seen, value);
    return seen;
  }

  function restore(found: unknown): Value {
    const original = originals.get(found);
    if (original !== undefined) return original;
    if (Array.isArray(found)) return found.map(restore);
    if (typeof found !== 'object' || found === null) return fromPlain(found as Plain);
    return new Map(Object.entries(found).map(([key, member]) => [key, restore(member)]));
  }

  const { search }: typeof JmesPath = require('jmespath');
  try {
    return restore(search(view(data), query));
  } catch (error) {
    throw error instanceof TowlineError ? error : new TowlineError(`the query '${query}' failed: ${messageOf(error)}`);
  }
}
