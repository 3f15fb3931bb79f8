import { TowlineError } from '../source/error.ts';
import { PyObject, Undefined, Withheld } from './value.ts';

/** An Undefined was used. A filter, test or call that ends this way gives the Undefined, so `default` still applies. */
export class UndefinedError extends TowlineError {
  readonly value: Undefined;

  constructor(value: Undefined) {
    super(value.reason, { at: value.at });
    this.value = value;
    // Most of these are caught, and to suggest a name reads every fact.
    Object.defineProperty(this, 'hint', { get: () => value.hint() });
  }
}

export class WithheldError extends TowlineError {
  readonly withheld: Withheld;

  constructor(withheld: Withheld) {
    super(withheld.reason, { hint: withheld.hint });
    this.withheld = withheld;
  }
}

/** A variable whose evaluation failed, held where it may never be used, as in `default(broken)`. */
export class Failed extends PyObject {
  readonly error: TowlineError;
  readonly typeName: string = 'CapturedExceptionMarker';

  constructor(error: TowlineError) {
    super();
    this.error = error;
  }

  repr(): string {
    throw this.error;
  }
}

/** The value, unless it is Withheld or Failed. */
export function readable<T>(value: T): T {
  if (typeof value !== 'object') return value;
  if (value instanceof Failed) throw value.error;
  if (value instanceof Withheld) throw new WithheldError(value);
  return value;
}

/** The value, unless it is Undefined, Withheld or Failed. */
export function defined<T>(value: T): T {
  if (value instanceof Undefined) throw new UndefinedError(value);
  return readable(value);
}

/** What `run` gives, or the Undefined whose use stopped it. */
export function orUndefined<T>(run: () => T): T | Undefined {
  try {
    return run();
  } catch (error) {
    if (error instanceof UndefinedError) return error.value;
    throw error;
  }
}
