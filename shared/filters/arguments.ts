import { str } from '../python/repr.ts';
import { wrongType } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import type { Plugin, Registry } from '../templating/plugin.ts';
import { didYouMean } from '../text/nearest.ts';
import type { Value } from '../values/value.ts';

export function expectList(value: Value, what: string): Value[] {
  return Array.isArray(value) ? value : wrongType(value, what, 'a list');
}

/** What a table holds for a user's choice. */
export function choose<T>(table: Readonly<Record<string, T>>, choice: Value, what: string): T {
  const name = str(choice);
  if (Object.hasOwn(table, name)) return table[name] as T;
  const names = Object.keys(table);
  throw new TowlineError(`${what} must be one of ${names.join(', ')}, not '${name}'`, {
    hint: didYouMean(name, names),
  });
}

/** The value read by `read`, unless it is None. */
export function optional<T>(value: Value, what: string, read: (value: Value, what: string) => T): T | undefined {
  return value === null ? undefined : read(value, what);
}

/** A registry in which a key may be several names, parted by spaces, each in the given collections. */
export function named<T = Plugin>(entries: Registry<T>, ...collections: string[]): Registry<T> {
  const prefixes = collections.length > 0 ? collections.map((collection) => `${collection}.`) : [''];
  return Object.fromEntries(
    Object.entries(entries).flatMap(([names, entry]) =>
      names.split(' ').flatMap((name) => prefixes.map((prefix) => [prefix + name, entry])),
    ),
  );
}
