import { TowlineError } from '../source/error.ts';
import { type Operator, PyObject, type Value } from '../values/value.ts';
import { PyFunction } from './signature.ts';
import { MIDNIGHT, strftime } from './time.ts';

export const SECOND = 1_000_000n;
export const DAY = 86_400n * SECOND;

export function floorDivide(a: bigint, b: bigint): bigint {
  return (a - (((a % b) + b) % b)) / b;
}

/** Python's `datetime.timedelta`. */
export class PyTimeDelta extends PyObject {
  readonly microseconds: bigint;
  readonly typeName: string = 'timedelta';

  constructor(microseconds: bigint) {
    super();
    this.microseconds = microseconds;
  }

  private parts(): { days: bigint; seconds: bigint; microseconds: bigint } {
    const days = floorDivide(this.microseconds, DAY);
    const rest = this.microseconds - days * DAY;
    return { days, seconds: rest / SECOND, microseconds: rest % SECOND };
  }

  repr(): string {
    const given = Object.entries(this.parts()).filter(([, count]) => count !== 0n);
    return `datetime.timedelta(${given.map((part) => part.join('=')).join(', ') || 0})`;
  }

  override str(): string {
    const { days, seconds, microseconds } = this.parts();
    const [hour, minute, second] = [Number(seconds / 3600n), Number((seconds / 60n) % 60n), Number(seconds % 60n)];
    const time = { ...MIDNIGHT, year: 1, month: 1, day: 1, hour, minute, second, microsecond: Number(microseconds) };
    const clock = strftime(microseconds ? '%-H:%M:%S.%f' : '%-H:%M:%S', time);
    return days ? `${days} day${days === 1n || days === -1n ? '' : 's'}, ${clock}` : clock;
  }

  override attribute(name: string): Value | undefined {
    if (name === 'total_seconds') return new PyFunction(name, [], () => Number(this.microseconds) / 1e6);
    return new Map(Object.entries(this.parts())).get(name);
  }

  override truthy(): boolean {
    return this.microseconds !== 0n;
  }

  override compare(other: Value): number | undefined {
    return other instanceof PyTimeDelta ? Number(this.microseconds - other.microseconds) : undefined;
  }

  override operate(operator: Operator, other: Value, reflected: boolean): Value | undefined {
    const own = this.microseconds;
    const divides = operator === '/' || operator === '//';
    if (other instanceof PyTimeDelta) {
      if (divides && !other.truthy()) throw new TowlineError('division by zero');
      if (operator === '+') return new PyTimeDelta(own + other.microseconds);
      if (operator === '-') return new PyTimeDelta(own - other.microseconds);
      if (operator === '/') return Number(own) / Number(other.microseconds);
      return operator === '//' ? floorDivide(own, other.microseconds) : undefined;
    }
    if (typeof other !== 'bigint' && typeof other !== 'number') return undefined;
    if (operator !== '*' && (!divides || reflected)) return undefined;
    const scaled = divides ? Number(own) / Number(other) : Number(own) * Number(other);
    if (!Number.isFinite(scaled)) throw new TowlineError('this time span is out of range');
    return new PyTimeDelta(BigInt(operator === '//' ? Math.floor(scaled) : Math.round(scaled)));
  }
}
