import { repr } from '../python/repr.ts';
import { typeName } from '../python/types.ts';
import type { Position } from '../source/position.ts';
import { didYouMean } from '../text/nearest.ts';
import { Undefined, type Value } from '../values/value.ts';

/** Most Undefineds only meet `default` or `is defined`, so the place and the advice are worked out when asked for. */
export class Missing extends Undefined {
  private readonly place: () => Position | undefined;
  private readonly advise: () => string | undefined;

  constructor(reason: string, place: () => Position | undefined, advise: () => string | undefined, name?: string) {
    super(reason, undefined, name);
    this.place = place;
    this.advise = advise;
  }

  override get at(): Position | undefined {
    return this.place();
  }

  override hint(): string | undefined {
    return this.advise();
  }
}

/** The wording is Ansible's, since playbooks match on it. */
export function missingMember(owner: Value, key: Value, place: () => Position | undefined): Undefined {
  return new Missing(`object of type '${typeName(owner)}' has no attribute ${repr(key)}`, place, () => {
    if (Array.isArray(owner) && typeof key === 'bigint') return `Its length is ${owner.length}.`;
    if (!(owner instanceof Map) || typeof key !== 'string') return undefined;
    return didYouMean(key, [...owner.keys()].map(String));
  });
}
