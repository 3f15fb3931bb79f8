import { TowlineError } from '../source/error.ts';
import { defined } from '../values/absence.ts';
import { type Dict, PyObject, type Value } from '../values/value.ts';
import { formatMagnitude } from './float-format.ts';
import { limitCharacters } from './limits.ts';
import { toFloat } from './numbers.ts';
import { escapeCharacter, repr, str } from './repr.ts';
import { slice } from './sequences.ts';
import { pad } from './strings.ts';
import { isNumber, typeName } from './types.ts';

/** A format specification, as both `format` and `%` describe one. */
export interface Layout {
  readonly fill: string;
  readonly align: string | undefined;
  readonly sign: string | undefined;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping?: string | undefined;
  readonly precision: number | undefined;
  readonly type: string;
}

const RADIXES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16, X: 16 };

function aligned(text: string, { fill, width, align }: Layout, otherwise: string): string {
  const side = align ?? otherwise;
  return pad(text, width, fill, (missing) => (side === '<' ? 0 : side === '^' ? Math.floor(missing / 2) : missing));
}

export function layOutText(text: string, layout: Layout): string {
  const kept = layout.precision === undefined ? text : (slice(text, null, BigInt(layout.precision), null) as string);
  return aligned(kept, layout, '<');
}

function grouped(digits: string, separator: string, size: number, width: number): string {
  limitCharacters(width);
  const count = Math.max(digits.length, width - Math.floor((width - 1) / (size + 1)));
  const padded = digits.padStart(count, '0');
  const groups: string[] = [];
  for (let end = count; end > 0; end -= size) groups.push(padded.slice(Math.max(0, end - size), end));
  return groups.reverse().join(separator);
}

function layOutNumber(negative: boolean, prefix: string, magnitude: string, layout: Layout): string {
  const { fill, align, sign, grouping, width, type } = layout;
  const head = (negative ? '-' : sign === '+' || sign === ' ' ? sign : '') + prefix;
  let body = magnitude;
  const digits = (type in RADIXES ? /^\w+/ : /^\d+/).exec(magnitude)?.[0];
  if (grouping && digits) {
    const tail = magnitude.slice(digits.length);
    const least = fill === '0' && align === '=' ? width - head.length - tail.length : 0;
    body = grouped(digits, grouping, type in RADIXES ? 4 : 3, least) + tail;
  }
  const cased = (text: string): string => (/[A-Z]/.test(type) ? text.toUpperCase() : text);
  if (align !== '=') return aligned(cased(head + body), layout, '>');
  return cased(head) + aligned(cased(body), { ...layout, width: width - head.length }, '>');
}

/** Here a precision is the least number of digits, as `%` has it. */
export function layOutInt(value: bigint, layout: Layout): string {
  const radix = RADIXES[layout.type];
  limitCharacters(layout.precision ?? 0);
  const digits = (value < 0n ? -value : value).toString(radix).padStart(layout.precision ?? 0, '0');
  return layOutNumber(value < 0n, radix && layout.alternate ? `0${layout.type}` : '', digits, layout);
}

export function layOutFloat(value: number, layout: Layout): string {
  const { type, precision, alternate } = layout;
  const size = Math.abs(value);
  const magnitude =
    type === '%'
      ? `${formatMagnitude(size * 100, 'f', precision, alternate)}%`
      : formatMagnitude(size, type === 'n' ? 'g' : type.toLowerCase(), precision, alternate);
  return layOutNumber(value < 0 || Object.is(value, -0), '', magnitude, layout);
}

export function fromCodePoint(code: bigint): string {
  if (code < 0n || code > 0x10ffffn) throw new TowlineError(`${code} is not the number of a character`);
  return String.fromCodePoint(Number(code));
}

/** The conversions `s`, `r` and `a`. */
export function converted(value: Value, conversion: string): string {
  if (conversion === 's') return str(value);
  return conversion === 'r' ? repr(value) : repr(value).replace(/\P{ASCII}/gu, escapeCharacter);
}

const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?(#)?(0)?(\d*)([,_])?(?:\.(\d+))?([a-zA-Z%]?)$/su;

/** Python's `format(value, spec)`. */
export function formatValue(value: Value, spec: string): string {
  if (spec === '') return str(value);
  if (value instanceof PyObject && value.format) return value.format(spec);
  const [whole, fill, align, sign, alternate, zero, width, grouping, precision, type = ''] = SPEC.exec(spec) ?? [];
  const layout: Layout = {
    fill: fill ?? zero ?? ' ',
    align: align ?? (zero && isNumber(value) ? '=' : undefined),
    sign,
    alternate: alternate !== undefined,
    width: Number(width),
    grouping,
    precision: precision === undefined ? undefined : Number(precision),
    type,
  };
  if (whole !== undefined && typeof value === 'string') {
    if (/^s?$/.test(type) && !sign && !alternate && !grouping && align !== '=') return layOutText(value, layout);
  } else if (whole !== undefined && isNumber(value)) {
    if (typeof value === 'number' ? /^[efgEFGn%]?$/.test(type) : /[efgEFG%]/.test(type)) {
      return layOutFloat(toFloat(value), layout);
    }
    if (typeof value !== 'number' && precision === undefined) {
      if (type === 'c') return aligned(fromCodePoint(BigInt(value)), layout, '>');
      if ((grouping === ',' ? /^d?$/ : /^[bdoxXn]?$/).test(type)) return layOutInt(BigInt(value), layout);
    }
  }
  throw new TowlineError(`'${spec}' is not a format for ${typeName(defined(value))}`);
}

/** Reads `.name` (an attribute) or `[key]` of a field's value. */
type MemberReader = (owner: Value, key: Value, isAttribute: boolean) => Value;

const FIELD = /^([^.[!:]*)((?:\.[^.[!:]+|\[[^\]]+\])*)(?:!([sra]))?(?::(.*))?$/s;

/** Python's `str.format`. */
export function formatString(text: string, args: readonly Value[], keywords: Dict, member: MemberReader): string {
  let automatic = 0;
  let isNumbered = false;
  const fail = (reason: string): never => {
    throw new TowlineError(`cannot format ${repr(text)}: ${reason}`);
  };
  const argument = (name: string): Value => {
    isNumbered ||= /^\d+$/.test(name);
    const index = name === '' ? automatic++ : /^\d+$/.test(name) ? Number(name) : undefined;
    if (isNumbered && automatic > 0) fail('it mixes {} with numbered fields');
    const value = index === undefined ? keywords.get(name) : args[index];
    return value === undefined ? fail(`argument ${index ?? repr(name)} is missing`) : value;
  };
  const expand = (part: string): string =>
    part.replace(/\{\{|\}\}|\{((?:[^{}]|\{[^{}]*\})*)\}|[{}]/g, (mark, field: string | undefined) => {
      if (field === undefined) return mark.length === 2 ? mark.slice(1) : fail(`a single ${mark} must be doubled`);
      const [, name = '', path = '', conversion, spec = ''] = FIELD.exec(field) ?? fail(`${mark} is not a field`);
      let value = argument(name);
      for (const [, attribute, key = ''] of path.matchAll(/\.([^.[]+)|\[([^\]]+)\]/g)) {
        value = member(value, attribute ?? (/^\d+$/.test(key) ? BigInt(key) : key), attribute !== undefined);
      }
      return formatValue(conversion ? converted(value, conversion) : value, expand(spec));
    });
  return expand(text);
}
