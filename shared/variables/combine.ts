import { locate, type Position, positionOf } from '../source/position.ts';
import { isDict, type Raw, type RawDict, type Scalar, Secret } from '../values/value.ts';

/** Two definitions of one variable under `hash_behaviour = merge`: dicts are merged at every depth, and all else replaced. */
export function mergeValues(weaker: Raw | undefined, stronger: Raw): Raw {
  if (isDict(weaker) && isDict(stronger)) return combine([weaker, stronger], true);
  if (stronger instanceof Secret && (isDict(weaker) || weaker instanceof Secret)) {
    return new Secret(() => mergeValues(weaker, stronger.open()));
  }
  if (weaker instanceof Secret && isDict(stronger)) return new Secret(() => mergeValues(weaker.open(), stronger));
  return stronger;
}

/** Dicts of variables, weakest first, as one that knows where each winner was written. `merge` is `hash_behaviour`. */
export function combine(dicts: readonly RawDict[], merge: boolean): RawDict {
  if (dicts.length === 1) return dicts[0] as RawDict;
  const combined: RawDict = new Map();
  const places = new Map<Scalar, Position>();
  for (const dict of dicts) {
    for (const [name, value] of dict) {
      combined.set(name, merge ? mergeValues(combined.get(name), value) : value);
      const at = positionOf(dict, name);
      if (at) places.set(name, at);
    }
  }
  const [first] = places.values();
  if (first) locate(combined, first, places);
  return combined;
}
