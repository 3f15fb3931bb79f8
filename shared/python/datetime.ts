import { TowlineError } from '../source/error.ts';
import { type Operator, PyObject, tuple, type Value } from '../values/value.ts';
import { toFloat } from './numbers.ts';
import { PyFunction, type Signature } from './signature.ts';
import {
  asUtc,
  checked,
  epochOf,
  isoCalendar,
  localOffset,
  MIDNIGHT,
  type Moment,
  offsetText,
  readClock,
  readOffset,
  strftime,
  strptime,
  zoneName,
} from './time.ts';
import { DAY, floorDivide, PyTimeDelta, SECOND } from './timedelta.ts';
import { expectIndex, expectString, truthy, wrongType } from './types.ts';

type Method = readonly [Signature, (...args: Value[]) => Value];
const FIELDS = ['year', 'month', 'day', 'hour', 'minute', 'second', 'microsecond'] as const;
/** The ordinal of 1970-01-01, counting from the year 1. */
const EPOCH_ORDINAL = 719_163n;

class PyTimeZone extends PyObject {
  readonly offset: number;
  readonly typeName: string = 'timezone';

  constructor(offset: number) {
    super();
    this.offset = offset;
  }

  repr(): string {
    const span = new PyTimeDelta(BigInt(this.offset) * SECOND);
    return this.offset ? `datetime.timezone(${span.repr()})` : 'datetime.timezone.utc';
  }

  override str(): string {
    return zoneName(this.offset);
  }
}

function offsetOf(zone: Value): number | undefined {
  if (zone === null) return undefined;
  return zone instanceof PyTimeZone ? zone.offset : wrongType(zone, 'tzinfo', 'a time zone or None');
}

/** Python's `datetime.date`. */
export class PyDate extends PyObject {
  readonly typeName: string = 'date';
  readonly moment: Moment;
  protected readonly fields: readonly (typeof FIELDS)[number][] = FIELDS.slice(0, 3);

  constructor(year: number, month: number, day: number, time: Omit<Moment, 'year' | 'month' | 'day'> = MIDNIGHT) {
    super();
    this.moment = { ...time, year, month, day };
  }

  isoformat(): string {
    return strftime('%Y-%m-%d', this.moment).padStart(10, '0');
  }

  repr(): string {
    return `datetime.date(${this.fields.map((field) => this.moment[field]).join(', ')})`;
  }

  override str(): string {
    return this.isoformat().replace('T', ' ');
  }

  override format(spec: string): string {
    return strftime(spec, this.moment);
  }

  protected remake({ year, month, day }: Moment): PyDate {
    return new PyDate(year, month, day);
  }

  protected methods(): Readonly<Record<string, Method>> {
    const { moment } = this;
    return {
      isoformat: [[], () => this.isoformat()],
      strftime: [['format'], (format) => strftime(expectString(format, 'the format'), moment)],
      ctime: [[], () => strftime('%c', moment)],
      weekday: [[], () => BigInt(isoCalendar(moment)[2] - 1)],
      isoweekday: [[], () => BigInt(isoCalendar(moment)[2])],
      isocalendar: [[], () => tuple(isoCalendar(moment).map(BigInt))],
      toordinal: [[], () => floorDivide(this.wallClock(), DAY) + EPOCH_ORDINAL],
      replace: [[...this.fields.map((field) => `${field}?`), 'tzinfo?'], (...values) => this.replace(values)],
    };
  }

  private replace(values: readonly (Value | undefined)[]): PyDate {
    const moment = { ...this.moment };
    for (const [index, field] of this.fields.entries()) {
      const value = values[index];
      if (value !== undefined) moment[field] = expectIndex(value, field);
    }
    const zone = values[this.fields.length];
    return this.remake(checked(zone === undefined ? moment : { ...moment, offset: offsetOf(zone) }));
  }

  override attribute(name: string): Value | undefined {
    const field = this.fields.find((each) => each === name);
    if (field) return BigInt(this.moment[field]);
    const method = new Map(Object.entries(this.methods())).get(name);
    return method && new PyFunction(name, method[0], ({ named }) => method[1](...named));
  }

  private wallClock(): bigint {
    return BigInt(asUtc(this.moment).getTime()) * 1000n + BigInt(this.moment.microsecond);
  }

  private since(other: Value): bigint | undefined {
    if (!(other instanceof PyDate) || other.typeName !== this.typeName) return undefined;
    const [own, theirs] = [this.moment.offset, other.moment.offset];
    if ((own === undefined) !== (theirs === undefined)) return undefined;
    return this.wallClock() - other.wallClock() - BigInt((own ?? 0) - (theirs ?? 0)) * SECOND;
  }

  override compare(other: Value): number | undefined {
    const gap = this.since(other);
    return gap === undefined ? gap : Number(gap);
  }

  override operate(operator: Operator, other: Value, reflected: boolean): Value | undefined {
    if (operator !== '+' && (operator !== '-' || reflected)) return undefined;
    if (!(other instanceof PyTimeDelta)) {
      const gap = operator === '-' ? this.since(other) : undefined;
      return gap === undefined ? gap : new PyTimeDelta(gap);
    }
    const span = this instanceof PyDateTime ? other.microseconds : floorDivide(other.microseconds, DAY) * DAY;
    const total = this.wallClock() + (operator === '+' ? span : -span);
    const seconds = floorDivide(total, SECOND);
    const microsecond = Number(total - seconds * SECOND);
    return this.remake({ ...readClock(Number(seconds), 0), microsecond, offset: this.moment.offset });
  }
}

/** Python's `datetime.time`, as far as printing it. */
class PyTime extends PyObject {
  private readonly moment: Moment;
  readonly typeName: string = 'time';

  constructor(moment: Moment) {
    super();
    this.moment = moment;
  }

  repr(): string {
    return `datetime.time(${clockFields(this.moment).join(', ')})`;
  }

  override str(): string {
    return strftime(this.moment.microsecond ? '%T.%f' : '%T', this.moment);
  }
}

function clockFields({ hour, minute, second, microsecond }: Moment): number[] {
  return [hour, minute, second, microsecond].slice(0, microsecond ? 4 : second ? 3 : 2);
}

const TIME_SPECS = new Map([
  ['hours', 2],
  ['minutes', 5],
  ['seconds', 8],
  ['milliseconds', 12],
  ['microseconds', 15],
]);

/** Python's `datetime.datetime`. */
export class PyDateTime extends PyDate {
  override readonly typeName: string = 'datetime';
  protected override readonly fields: readonly (typeof FIELDS)[number][] = FIELDS;

  constructor(moment: Moment) {
    super(moment.year, moment.month, moment.day, moment);
  }

  override isoformat(separator = 'T', spec = 'auto'): string {
    const { microsecond, offset } = this.moment;
    const length = spec === 'auto' ? (microsecond ? 15 : 8) : TIME_SPECS.get(spec);
    if (!length) throw new TowlineError(`'${spec}' is not a timespec`);
    const zone = offset === undefined ? '' : offsetText(offset, ':');
    return super.isoformat() + separator + strftime('%T.%f', this.moment).slice(0, length) + zone;
  }

  override repr(): string {
    const { year, month, day, offset } = this.moment;
    const zone = offset === undefined ? [] : [`tzinfo=${new PyTimeZone(offset).repr()}`];
    return `datetime.datetime(${[year, month, day, ...clockFields(this.moment), ...zone].join(', ')})`;
  }

  protected override remake(moment: Moment): PyDate {
    return new PyDateTime(moment);
  }

  override attribute(name: string): Value | undefined {
    if (name !== 'tzinfo') return super.attribute(name);
    return this.moment.offset === undefined ? null : new PyTimeZone(this.moment.offset);
  }

  protected override methods(): Readonly<Record<string, Method>> {
    const { moment } = this;
    const seconds = (): number => epochOf(moment) + moment.microsecond / 1e6;
    return {
      ...super.methods(),
      isoformat: [
        ['sep?', 'timespec?'],
        (sep = 'T', spec = 'auto') => this.isoformat(expectString(sep, 'sep'), expectString(spec, 'timespec')),
      ],
      date: [[], () => new PyDate(moment.year, moment.month, moment.day)],
      time: [[], () => new PyTime(moment)],
      timestamp: [[], seconds],
      astimezone: [['tz?'], (zone = null) => fromTimestamp(seconds(), offsetOf(zone) ?? localOffset(seconds()))],
      fromtimestamp: [['timestamp', 'tz?'], (stamp, zone = null) => fromTimestamp(toFloat(stamp), offsetOf(zone))],
      utcfromtimestamp: [['timestamp'], (stamp) => new PyDateTime(readClock(toFloat(stamp), 0))],
      fromisoformat: [['text'], (text) => fromIsoFormat(expectString(text, 'the date'))],
      strptime: [['text', 'format'], (text, format) => toDateTime(text, format)],
    };
  }
}

function fromTimestamp(seconds: number, offset: number | undefined): PyDateTime {
  return new PyDateTime({ ...readClock(seconds, offset ?? localOffset(seconds)), offset });
}

/** Reads what `isoformat` writes. */
export function fromIsoFormat(text: string): PyDateTime {
  const parts = /^(\d{4})-?(\d\d)-?(\d\d)(?:.(\d\d)(?::?(\d\d))?(?::?(\d\d))?(?:[.,](\d+))?(Z|[+-]\d\d:?\d\d)?)?$/.exec(
    text,
  );
  if (!parts) throw new TowlineError(`'${text}' is not a date in ISO 8601 form`);
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = parts
    .slice(1, 7)
    .map((part) => Number(part ?? 0));
  const microsecond = Number((parts[7] ?? '').slice(0, 6).padEnd(6, '0'));
  const offset = parts[8] === undefined ? undefined : readOffset(parts[8]);
  return new PyDateTime(checked({ year, month, day, hour, minute, second, microsecond, offset }));
}

export function toDateTime(text: Value, format: Value): PyDateTime {
  return new PyDateTime(strptime(expectString(text, 'the date'), expectString(format, 'the format')));
}

/** The template function `now(utc=false, fmt=none)`. Even in UTC its result is naive. */
export const NOW: PyFunction = new PyFunction('now', ['utc?', 'fmt?'], ({ named: [utc = false, format = null] }) => {
  const seconds = Date.now() / 1000;
  const moment = readClock(seconds, truthy(utc) ? 0 : localOffset(seconds));
  return truthy(format) ? strftime(expectString(format, 'fmt'), moment) : new PyDateTime(moment);
});
