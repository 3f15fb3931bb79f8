import { accumulated, expectBoolean, type Written } from '#shared/playbook/keywords.ts';
import { ancestry, type Level } from '#shared/playbook/model.ts';
import { repr, str } from '#shared/python/repr.ts';
import { asTowlineError, placed, TowlineError } from '#shared/source/error.ts';
import { type Position, positionOf } from '#shared/source/position.ts';
import type { Templar } from '#shared/templating/templar.ts';
import { isScalar, OMIT, type Raw, type RawDict, type Scalar, Secret, type Value } from '#shared/values/value.ts';
import type { Ladder } from '#shared/variables/ladder.ts';
import type { Scopes, Secrecy } from '#shared/variables/scopes.ts';

/** A level's keywords, evaluated for one host. */
export class Evaluation {
  private readonly scopes: Scopes;
  readonly level: Level;
  readonly ladder: Ladder;
  readonly secrecy: Secrecy;
  private made: Templar | undefined;

  private constructor(scopes: Scopes, level: Level, ladder: Ladder, secrecy: Secrecy) {
    this.scopes = scopes;
    this.level = level;
    this.ladder = ladder;
    this.secrecy = secrecy;
  }

  static of(scopes: Scopes, level: Level, host?: string): Evaluation {
    return new Evaluation(scopes, level, scopes.ladder(level, host), { secret: false });
  }

  get templar(): Templar {
    this.made ??= this.scopes.templar(this.ladder, this.level, this.secrecy);
    return this.made;
  }

  /** With variables that outrank all others, such as a loop's item. */
  with(values: RawDict): Evaluation {
    const { ladder, scopes, secrecy } = this;
    return new Evaluation(scopes, this.level, ladder.over({ name: 'this task', values }), secrecy);
  }

  /** The same variables, for a password that is used and never shown. */
  discreet(): Evaluation {
    return new Evaluation(this.scopes, this.level, this.ladder, { secret: false });
  }

  finalize(raw: Raw, at: Position | undefined): Value {
    try {
      return isScalar(raw) ? raw : this.templar.finalize(raw);
    } catch (error) {
      throw placed(error, at);
    }
  }

  /** The value of one of a dict's entries. Its place is only looked up for an error. */
  entry(dict: RawDict, key: Scalar, raw: Raw): Value {
    try {
      return this.finalize(raw, undefined);
    } catch (error) {
      throw placed(error, positionOf(dict, key) ?? this.level.at);
    }
  }

  /** One entry's value under a key; nothing if it is absent, null or `omit`. */
  own(entry: RawDict, key: string): Value | undefined {
    const raw = entry.get(key);
    if (raw === undefined) return undefined;
    const value = this.entry(entry, key, raw);
    return value === null || value === OMIT ? undefined : value;
  }

  /** From the nearest level that sets it. */
  value(key: string): Value | undefined {
    for (let level: Level | undefined = this.level; level; level = level.parent) {
      const value = level.keywords.has(key) ? this.own(level.keywords, key) : undefined;
      if (value !== undefined) return value;
    }
    return undefined;
  }

  private where(key: string): Position | undefined {
    const level = ancestry(this.level).find(({ keywords }) => keywords.has(key)) ?? this.level;
    return positionOf(level.keywords, key);
  }

  flag(key: string, value = this.value(key)): boolean | undefined {
    return value === undefined || typeof value === 'boolean' ? value : expectBoolean(value, key, this.where(key));
  }

  /** A keyword that is read apart from the task's own work, which alone reports what cannot be evaluated. */
  flagOr(key: string, ifBroken: boolean | undefined): boolean | undefined {
    try {
      return this.flag(key);
    } catch (error) {
      asTowlineError(error);
      return ifBroken;
    }
  }

  number(key: string, value = this.value(key)): number | undefined {
    if (value === undefined) return undefined;
    const number = isScalar(value) && value !== '' ? Number(value) : Number.NaN;
    if (Number.isFinite(number)) return number;
    throw new TowlineError(`'${key}' must be a number, not ${repr(value)}`, { at: this.where(key) });
  }

  text(key: string, value = this.value(key)): string | undefined {
    return value === undefined ? undefined : str(value);
  }

  /** A variable's value, if it is set. */
  variable(name: string): Value | undefined {
    const raw = this.ladder.get(name);
    const value = raw === undefined ? null : this.finalize(raw, this.level.at);
    return value === null || value === OMIT ? undefined : value;
  }

  /** Variables to keep beyond this task. They are secret if it is. */
  keep(values: RawDict): RawDict {
    return this.secrecy.secret ? new Map([...values].map(([name, raw]) => [name, new Secret(() => raw)])) : values;
  }

  /** The first of some conditions that does not hold. */
  firstFalse(conditions: readonly Written[]): Written | undefined {
    return conditions.find(({ raw, at }) => !this.templar.condition(raw, at));
  }

  /** The first `when`, of this level or one above it, that does not hold. */
  unmet(): Written | undefined {
    return this.firstFalse(accumulated(this.level, 'when'));
  }
}
