import { PyDate, PyDateTime } from '../python/datetime.ts';
import { ParseError } from '../source/error.ts';
import type { Value } from '../values/value.ts';

// These follow the YAML 1.1 type repository (yaml.org/type), narrowed to what Ansible is seen to accept.
const TRUE = /^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const NULL = /^(?:~|null|Null|NULL|)$/;
const INT = /^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT =
  /^(?:(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const DATE = /^(\d{4})-(\d\d)-(\d\d)$/;
const MOMENT =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|([-+])(\d\d?)(?::(\d\d))?))?$/;

function notA(type: string): never {
  throw new ParseError(`this is not a valid ${type}`, { hint: 'If it is text, quote it.' });
}

function unsigned(text: string): [negative: boolean, digits: string] {
  return [text.startsWith('-'), text.replace(/^[-+]|_/g, '')];
}

export function readInt(text: string): bigint {
  const [negative, digits] = unsigned(text);
  if (!/^(?:0b[01]+|0x[\da-fA-F]+|0o?[0-7]+|0|[1-9]\d*(?::\d+)*)$/.test(digits)) notA('integer');
  const parts = digits.replace(/^0(?=\d)/, '0o').split(':');
  const size = parts.reduce((sum, part) => sum * 60n + BigInt(part), 0n);
  return negative ? -size : size;
}

export function readFloat(text: string): number {
  const [negative, digits] = unsigned(text.toLowerCase());
  if (digits === '.nan') return Number.NaN;
  const parts = digits.replace('.inf', 'Infinity').split(':');
  const size = parts.reverse().reduce((sum, part, place) => sum + Number(part) * 60 ** place, 0);
  if (Number.isNaN(size) || parts.includes('')) notA('number');
  return negative ? -size : size;
}

export function readBool(text: string): boolean {
  const word = text.toLowerCase();
  return TRUE.test(word) || (!FALSE.test(word) && notA('boolean'));
}

export function readTimestamp(text: string): Value {
  const parts = DATE.exec(text) ?? MOMENT.exec(text) ?? notA('date');
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = parts.slice(1, 7).map(Number);
  const [fraction = '', zone, sign, zoneHours = '0', zoneMinutes = '0'] = parts.slice(7);
  const seconds = Number(zoneHours) * 3600 + Number(zoneMinutes) * 60;
  const lastDay = new Date(Date.UTC(2000 + (year % 400), month, 0)).getUTCDate();
  if (year < 1 || month < 1 || month > 12 || day < 1 || day > lastDay) notA('date');
  if (parts.length === 4) return new PyDate(year, month, day);
  if (hour > 23 || minute > 59 || second > 59 || seconds >= 86_400) notA('time');
  const microsecond = Number(fraction.slice(0, 6).padEnd(6, '0'));
  const offset = zone && { offset: sign === '-' ? 0 - seconds : seconds };
  return new PyDateTime({ year, month, day, hour, minute, second, microsecond, ...offset });
}

/** What unquoted text stands for. */
export function readPlain(text: string): Value {
  if (text.length <= 5) {
    if (TRUE.test(text)) return true;
    if (FALSE.test(text)) return false;
    if (NULL.test(text)) return null;
  }
  if (text.charCodeAt(0) > 0x39) return text;
  if (INT.test(text)) return readInt(text);
  if (FLOAT.test(text)) return readFloat(text);
  return DATE.test(text) || MOMENT.test(text) ? readTimestamp(text) : text;
}

/** A JSON number, `true`, `false` or `null`. Unlike YAML, JSON takes `1e3` for a number. */
export function readJsonWord(text: string): Value {
  return /^-?\d.*[.eE]/.test(text) ? Number(text) : readPlain(text);
}
