import { TowlineError } from '../source/error.ts';

/** A wall-clock reading. `offset` is in seconds east of UTC; without one the reading is naive. */
export interface Moment {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly microsecond: number;
  readonly offset?: number | undefined;
}

export const MIDNIGHT = { hour: 0, minute: 0, second: 0, microsecond: 0 } as const;
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const DAY = 86_400_000;

/** The reading as if it were in UTC, to the second. Fields that are out of range carry over. */
export function asUtc({ year, month, day, hour, minute, second }: Moment): Date {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  date.setUTCHours(hour, minute, second);
  return date;
}

/** Seconds since 1970. A naive reading is taken as local time. */
export function epochOf(moment: Moment): number {
  const wall = asUtc(moment);
  if (moment.offset !== undefined) return wall.getTime() / 1000 - moment.offset;
  return new Date(wall.toISOString().slice(0, -1)).getTime() / 1000;
}

export function localOffset(seconds: number): number {
  return 0 - Math.round(new Date(seconds * 1000).getTimezoneOffset() * 60);
}

/** What a clock that is `offset` seconds ahead of UTC shows, as a naive reading. */
export function readClock(seconds: number, offset: number): Moment {
  const whole = Math.floor(seconds);
  const date = new Date((whole + offset) * 1000);
  const year = date.getUTCFullYear();
  if (!(year >= 1 && year <= 9999)) throw new TowlineError('this date is outside the years 1 to 9999');
  return {
    year,
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    microsecond: Math.min(Math.round((seconds - whole) * 1e6), 999_999),
  };
}

export function checked(moment: Moment): Moment {
  const normal = { ...readClock(asUtc(moment).getTime() / 1000, 0), microsecond: Math.abs(moment.microsecond) % 1e6 };
  for (const [field, value] of Object.entries(normal).reverse()) {
    if (moment[field as keyof Moment] !== value) throw new TowlineError(`the ${field} of this date is out of range`);
  }
  return moment;
}

function dayOfYear(date: Date): number {
  return Math.floor((date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY);
}

/** ISO 8601's year, week and day. A week belongs to the year of its Thursday. */
export function isoCalendar(moment: Moment): [year: number, week: number, day: number] {
  const date = asUtc(moment);
  const day = date.getUTCDay() || 7;
  const thursday = new Date(date.getTime() + (4 - day) * DAY);
  return [thursday.getUTCFullYear(), Math.floor(dayOfYear(thursday) / 7) + 1, day];
}

export function offsetText(offset: number, separator: string): string {
  const parts = [Math.abs(offset) / 3600, (Math.abs(offset) / 60) % 60];
  return (offset < 0 ? '-' : '+') + parts.map((part) => String(Math.floor(part)).padStart(2, '0')).join(separator);
}

const COMPOUND: Readonly<Record<string, string>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  h: '%b',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
};

type Field = string | undefined | [value: number, width: number, fill?: string];

function fieldsOf(moment: Moment, zone: () => string): Readonly<Record<string, () => Field>> {
  const { year, month, day, hour, minute, second, offset } = moment;
  const date = asUtc(moment);
  const weekday = date.getUTCDay();
  return {
    a: () => WEEKDAYS[weekday]?.slice(0, 3),
    A: () => WEEKDAYS[weekday],
    b: () => MONTHS[month - 1]?.slice(0, 3),
    B: () => MONTHS[month - 1],
    C: () => [Math.floor(year / 100), 2],
    d: () => [day, 2],
    e: () => [day, 2, ' '],
    f: () => [moment.microsecond, 6],
    g: () => [isoCalendar(moment)[0] % 100, 2],
    G: () => [isoCalendar(moment)[0], 1],
    H: () => [hour, 2],
    I: () => [hour % 12 || 12, 2],
    j: () => [dayOfYear(date) + 1, 3],
    k: () => [hour, 2, ' '],
    l: () => [hour % 12 || 12, 2, ' '],
    m: () => [month, 2],
    M: () => [minute, 2],
    n: () => '\n',
    p: () => (hour < 12 ? 'AM' : 'PM'),
    P: () => (hour < 12 ? 'am' : 'pm'),
    s: () => [epochOf(moment), 1],
    S: () => [second, 2],
    t: () => '\t',
    u: () => [weekday || 7, 1],
    U: () => [Math.floor((dayOfYear(date) + 7 - weekday) / 7), 2],
    V: () => [isoCalendar(moment)[1], 2],
    w: () => [weekday, 1],
    W: () => [Math.floor((dayOfYear(date) + 7 - ((weekday + 6) % 7)) / 7), 2],
    y: () => [year % 100, 2],
    Y: () => [year, 1],
    z: () => (offset === undefined ? '' : offsetText(offset, '')),
    Z: zone,
    '%': () => '%',
  };
}

export function zoneName(offset: number | undefined): string {
  return offset === undefined ? '' : `UTC${offset ? offsetText(offset, ':') : ''}`;
}

/** strftime(3) in the C locale, with glibc's flags, and Python's `%f`. */
export function strftime(format: string, moment: Moment, zone = (): string => zoneName(moment.offset)): string {
  const fields = fieldsOf(moment, zone);
  return format.replace(
    /%([-_0^]?)(\d{0,3})[EO]?([a-zA-Z%])/g,
    (whole, flag: string, least: string, letter: string) => {
      const compound = COMPOUND[letter];
      const field = compound ? strftime(compound, moment) : (fields[letter]?.() ?? whole);
      const [value, width, fill = '0'] = typeof field === 'string' ? [field, 0, ' '] : field;
      const text = flag === '^' ? String(value).toUpperCase() : String(value);
      if (flag === '-') return text.padStart(Number(least));
      return text.padStart(Math.max(width, Number(least)), flag === '_' ? ' ' : flag === '0' ? '0' : fill);
    },
  );
}

function alternatives(names: readonly string[], length?: number): string {
  return names.map((name) => name.slice(0, length)).join('|');
}

function patternFor(letter: string): string {
  const sixty = '[0-5]\\d|\\d';
  const twelve = '1[0-2]|0?[1-9]';
  const pattern = {
    a: alternatives(WEEKDAYS, 3),
    A: alternatives(WEEKDAYS),
    b: alternatives(MONTHS, 3),
    B: alternatives(MONTHS),
    d: '3[01]|[12]\\d|[0 ]?[1-9]',
    f: '\\d{1,6}',
    H: '2[0-3]|[01]?\\d',
    I: twelve,
    j: '\\d{1,3}',
    m: twelve,
    M: sixty,
    p: 'am|pm',
    S: sixty,
    y: '\\d\\d',
    Y: '\\d{4}',
    z: '[+-]\\d\\d:?[0-5]\\d|Z',
    Z: '[a-z]{3,5}',
  }[letter];
  if (pattern === undefined) throw new TowlineError(`'%${letter}' cannot be used to read a date`);
  return pattern;
}

/** `Z`, `+0200` or `-03:30` as seconds. */
export function readOffset(text: string): number {
  const digits = Number(text.replace(/^z$|:/gi, ''));
  return Math.trunc(digits / 100) * 3600 + (digits % 100) * 60 + 0;
}

/** Python's `datetime.strptime`. */
export function strptime(text: string, format: string): Moment {
  const letters: string[] = [];
  const pattern = format
    .replace(/%(.)/g, (whole, letter: string) => ('cxX'.includes(letter) ? (COMPOUND[letter] ?? whole) : whole))
    .replace('%e %H', '%d %H')
    .replace(/%(.?)|\s+|\W/gs, (whole, letter?: string) => {
      if (letter === undefined) return whole.trim() ? `\\${whole}` : '\\s+';
      if (letter === '%') return letter;
      letters.push(letter);
      return `(${patternFor(letter)})`;
    });
  const match = new RegExp(`^${pattern}$`, 'i').exec(text);
  if (!match) throw new TowlineError(`'${text}' does not fit the date format '${format}'`);
  const found = Object.fromEntries(letters.map((letter, index) => [letter, match[index + 1]?.toLowerCase()]));
  const monthName = found.b ?? found.B;
  const moment = checked({
    year: found.y ? Number(found.y) + (Number(found.y) < 69 ? 2000 : 1900) : Number(found.Y ?? 1900),
    month: monthName ? MONTHS.findIndex((name) => name.toLowerCase().startsWith(monthName)) + 1 : Number(found.m ?? 1),
    day: Number(found.d ?? 1),
    hour: found.I ? (Number(found.I) % 12) + (found.p === 'pm' ? 12 : 0) : Number(found.H ?? 0),
    minute: Number(found.M ?? 0),
    second: Number(found.S ?? 0),
    microsecond: Number(found.f?.padEnd(6, '0') ?? 0),
    offset: found.z === undefined ? undefined : readOffset(found.z),
  });
  if (!found.j) return moment;
  const { year, month, day } = readClock(asUtc({ ...moment, month: 1, day: Number(found.j) }).getTime() / 1000, 0);
  return { ...moment, year, month, day };
}
