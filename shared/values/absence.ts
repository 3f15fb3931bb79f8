import { TowlineError } from '../source/error.ts';
import { Undefined, Withheld } from './value.ts';

/** An Undefined was used. A filter, test or call that ends this way gives the Undefined, so `default` still applies. */
export class UndefinedError extends TowlineError {
  constructor(readonly value: Undefined) {
    super(value.reason, { at: value.at });
  }
}

export class WithheldError extends TowlineError {
  constructor(readonly withheld: Withheld) {
    super(withheld.reason, { hint: withheld.hint });
  }
}

/** The value, unless it is Withheld. */
export function readable<T>(value: T): T {
  if (value instanceof Withheld) throw new WithheldError(value);
  return value;
}

/** The value, unless it is Undefined or Withheld. */
export function defined<T>(value: T): T {
  if (value instanceof Undefined) throw new UndefinedError(value);
  return readable(value);
}
