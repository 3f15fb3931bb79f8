import { finalize } from '../jinja/finalize.ts';
import { firstUndefined } from '../jinja/plugins.ts';
import { LOOKUPS } from '../lookups/lookups.ts';
import { truthy } from '../python/types.ts';
import { TowlineError, Unsupported } from '../source/error.ts';
import { didYouMean } from '../text/nearest.ts';
import { UndefinedError, WithheldError } from '../values/absence.ts';
import type { Dict, Value } from '../values/value.ts';
import { Catalogue, type Lookup } from './plugin.ts';
import type { Templar } from './templar.ts';

let catalogue: Catalogue<Lookup> | undefined;

function findLookup(name: string): Lookup {
  catalogue ??= new Catalogue(LOOKUPS);
  const lookup = catalogue.find(name);
  if (lookup) return lookup;
  const hint = didYouMean(name, catalogue.names()) ?? 'Towline cannot run a lookup plugin that is written in Python.';
  throw new Unsupported(`there is no lookup named '${name}'`, { hint });
}

/** `lookup()` gives one result as it is, and joins several strings with commas. */
function joined(results: Value[]): Value {
  if (results.length === 1) return results[0] as Value;
  return results.length > 0 && results.every((item) => typeof item === 'string') ? results.join(',') : results;
}

export function runLookup(templar: Templar, name: string, terms: Value[], given: Dict, asQuery: boolean): Value {
  const lookup = findLookup(name);
  const options = new Map([...given].filter(([key]) => key !== 'wantlist' && key !== 'errors'));
  const wantsList = asQuery || truthy(given.get('wantlist') ?? false);
  const errors = given.get('errors');
  try {
    const missing = lookup.acceptsUndefined ? undefined : firstUndefined(terms, options);
    if (missing) return missing;
    const results = lookup.acceptsUndefined
      ? lookup.run(terms, options, templar)
      : lookup.run(
          finalize(templar.resolve(terms), undefined, 'lookup') as Value[],
          templar.finalize(options) as Dict,
          templar,
        );
    return wantsList ? results : joined(results);
  } catch (error) {
    if (error instanceof UndefinedError) return error.value;
    // To ignore these would be to go on as if a value did not exist, where Ansible would have had it.
    if (!(error instanceof TowlineError) || error instanceof WithheldError || error instanceof Unsupported) throw error;
    if (errors !== 'ignore' && errors !== 'warn') throw error;
    if (errors === 'warn') templar.setting.warn(`the ${name} lookup failed: ${error.message}`, error.at);
    return wantsList ? [] : null;
  }
}
