import { expectList } from '../filters/arguments.ts';
import { dictToItems, subelements } from '../filters/dicts.ts';
import { flatten, product, zip } from '../filters/lists.ts';
import { limitItems } from '../python/limits.ts';
import { percent } from '../python/percent.ts';
import { Random } from '../python/random.ts';
import { iterate } from '../python/sequences.ts';
import { expectDict, expectString, Range } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import type { Lookup, Registry } from '../templating/plugin.ts';
import { type Dict, isDict, tuple, type Value } from '../values/value.ts';
import { lookup, Options, splitTerm } from './options.ts';

function someLists(terms: Value[]): Value[] {
  if (terms.length === 0) throw new TowlineError('this needs at least one list');
  return terms;
}

/** To a lookup, a range is one item. */
function isSpread(term: Value): term is Value[] {
  return Array.isArray(term) && !(term instanceof Range);
}

function spread(terms: Value[]): Value[] {
  return terms.flatMap((term) => (isSpread(term) ? term : [term]));
}

/** As in Ansible, the lists among a row's items are spread, to the given depth. */
function nested(depth: number): Lookup {
  return lookup((terms) => product(someLists(terms).map(iterate)).map((row) => flatten(row, depth, false)));
}

function without(dict: Value, [key = '', ...deeper]: readonly string[]): Dict {
  const copy = new Map(expectDict(dict, 'each item'));
  if (deeper.length > 0) copy.set(key, without(copy.get(key) ?? null, deeper));
  else copy.delete(key);
  return copy;
}

function isSkipped(result: Value): boolean {
  return isDict(result) && (result.get('skipped') ?? false) !== false;
}

/** Unlike the filter, it passes over skipped results, and takes the list out of each item. */
function withSubelements([items = null, name = null, flags = new Map(), ...more]: Value[]): Value[] {
  if (more.length > 0) throw new TowlineError('subelements takes a list, a key and at most one dict of flags');
  // Other keys are ignored, and roles have them: `flags:` beside `skip_missing:` is common.
  const skipMissing = new Options(expectDict(flags, 'the flags')).flag('skip_missing');
  const path = expectString(name, 'the key').split('.');
  if (isSkipped(items)) return [];
  const endsEarly = (item: Value): boolean =>
    !isDict(path.slice(0, -1).reduce((found, key) => (isDict(found) ? (found.get(key) ?? null) : null), item));
  const kept = (isDict(items) ? [...items.values()] : expectList(items, 'the first term')).filter(
    (item) => !isSkipped(item) && !(skipMissing && isDict(item) && endsEarly(item)),
  );
  return subelements(kept, path, skipMissing).map(([item, entry]) => tuple([without(item, path), entry]));
}

const SEQUENCE_OPTIONS = ['start', 'end', 'stride', 'format', 'count'];

function sequenceOptions(term: string, options: Options): Options {
  const short = /^(?:(\d+)-)?(\d+)(?:\/(-?\d+))?(?::(.+))?$/.exec(term)?.slice(1);
  if (short) {
    const written = SEQUENCE_OPTIONS.flatMap((name, index) => (short[index] ? [[name, short[index]] as const] : []));
    return options.with(written, SEQUENCE_OPTIONS);
  }
  const [bare, written] = splitTerm(term);
  if (bare !== undefined) throw new TowlineError(`'${term}' is not a sequence such as 'start=1 end=5'`);
  return options.with(written, SEQUENCE_OPTIONS);
}

function sequence(options: Options): string[] {
  const [start = 1, end, stride = 1, count] = ['start', 'end', 'stride', 'count'].map((name) => options.integer(name));
  if ((end === undefined) === (count === undefined)) throw new TowlineError('a sequence needs either end or count');
  if (stride === 0) return [];
  const length = count ?? Math.floor(((end ?? start) - start) / stride) + 1;
  if (length < (count ?? 1))
    throw new TowlineError(`a sequence from ${start} to ${end} cannot have a stride of ${stride}`);
  limitItems(length);
  const format = options.text('format') ?? '%d';
  return Array.from({ length }, (_, index) => percent(format, BigInt(start + index * stride)));
}

/** A quirk that is kept: the words None and null end the list that they are in. */
function flattened(terms: readonly Value[]): Value[] {
  const end = terms.findIndex((term) => term === 'None' || term === 'null');
  return terms.slice(0, end < 0 ? undefined : end).flatMap((term) => (isSpread(term) ? flattened(term) : [term]));
}

export const LOOP_LOOKUPS: Registry<Lookup> = {
  list: lookup((terms) => terms),
  items: lookup(spread),
  indexed_items: lookup((terms) => spread(terms).map((item, index) => tuple([BigInt(index), item]))),
  dict: lookup((terms) => terms.flatMap((term) => dictToItems(term))),
  nested: nested(2),
  together: lookup((terms) => zip(someLists(terms), Math.max).map((row) => flatten(row, 1, false))),
  subelements: lookup(withSubelements),
  sequence: lookup((terms, options) =>
    (terms.length > 0 ? terms : ['']).flatMap((term) =>
      sequence(sequenceOptions(expectString(term, 'each term'), options)),
    ),
  ),
  random_choice: lookup((terms) => (terms.length > 0 ? [new Random().choice(terms)] : [])),
  'community.general.cartesian': nested(1),
  'community.general.flattened': lookup((terms) => flattened(someLists(terms))),
};
