import { parseKeyValues } from '../playbook/key-values.ts';
import { toInt } from '../python/numbers.ts';
import { str } from '../python/repr.ts';
import { expectString } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import type { Lookup } from '../templating/plugin.ts';
import type { Templar } from '../templating/templar.ts';
import { didYouMean } from '../text/nearest.ts';
import { toBoolean } from '../values/boolean.ts';
import { type Dict, sourceOf, type Value } from '../values/value.ts';

/** A lookup's options, read as Ansible reads settings: None is the same as not given. */
export class Options {
  readonly given: Dict;

  constructor(given: Dict) {
    this.given = given;
  }

  value(name: string): Value | undefined {
    return this.given.get(name) ?? undefined;
  }

  text(name: string): string | undefined {
    const value = this.value(name);
    return value === undefined ? value : str(value);
  }

  flag(name: string, otherwise = false): boolean {
    const value = this.value(name);
    return value === undefined ? otherwise : toBoolean(value) === true;
  }

  integer(name: string): number | undefined {
    const value = this.value(name);
    return value === undefined ? value : Number(toInt(value));
  }

  /** These options, overridden by some that were written in a term. */
  with(written: Iterable<readonly [string, Value]>, allowed: readonly string[]): Options {
    const given = new Map(this.given);
    for (const [name, value] of written) {
      if (!allowed.includes(name))
        throw new TowlineError(`there is no option '${name}'`, { hint: didYouMean(name, allowed) });
      given.set(name, value);
    }
    return new Options(given);
  }
}

/** Parts a term such as `name col=2` into its bare words and its options. */
export function splitTerm(term: string): [bare: string | undefined, options: [string, string][]] {
  const pairs = Array.from(parseKeyValues(term, undefined), ([key, raw]): [string, string] => [
    str(key),
    sourceOf(raw) ?? '',
  ]);
  return [pairs.find(([key]) => key === '_raw_params')?.[1], pairs.filter(([key]) => key !== '_raw_params')];
}

export function lookup(run: (terms: Value[], options: Options, templar: Templar) => Value[]): Lookup {
  return { run: (terms, options, templar) => run(terms, new Options(options), templar) };
}

/** A lookup whose terms are texts, each of which gives some results. */
export function eachTerm(run: (term: string, options: Options, templar: Templar) => Value[]): Lookup {
  return lookup((terms, options, templar) =>
    terms.flatMap((term) => run(expectString(term, 'each term'), options, templar)),
  );
}
