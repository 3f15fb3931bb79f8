import type { Plain } from '#shared/values/plain.ts';
import type { Result } from '../../module/module.ts';

/** Arguments as result keys, for the modules that return all of theirs. One that was not given is None. */
export function echo(args: Readonly<Record<string, Plain>>): Result {
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, value ?? null]));
}
