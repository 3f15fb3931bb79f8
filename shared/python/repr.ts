import { defined } from '../values/absence.ts';
import { PyObject, Tuple, type Value } from '../values/value.ts';
import { limitCharacters, limitNesting } from './limits.ts';
import { Range } from './types.ts';

/** Python's `str`. */
export function str(value: Value): string {
  if (typeof value === 'string') return value;
  return value instanceof PyObject ? defined(value).str() : repr(value);
}

/** Python's `repr`. */
export function repr(value: Value): string {
  return reprAt(value, 0);
}

function reprAt(value: Value, depth: number): string {
  if (typeof value === 'string') return reprString(value);
  if (typeof value === 'bigint') return value.toString();
  if (typeof value === 'number') return reprFloat(value);
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value === null) return 'None';
  if (value instanceof PyObject) return defined(value).repr();
  if (value instanceof Range) return `range(${value.bounds.slice(0, value.bounds[2] === 1n ? 2 : 3).join(', ')})`;
  limitNesting(depth);
  let inner = '';
  const add = (part: string): void => {
    inner += inner ? `, ${part}` : part;
    limitCharacters(inner.length);
  };
  if (value instanceof Map) {
    for (const [key, member] of value) add(`${repr(key)}: ${reprAt(member, depth + 1)}`);
    return `{${inner}}`;
  }
  for (const item of value) add(reprAt(item, depth + 1));
  if (value instanceof Tuple) return value.length === 1 ? `(${inner},)` : `(${inner})`;
  return `[${inner}]`;
}

/** The shortest digits that read back as the same float, laid out as Python does. */
export function reprFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };

/** A character as `\xNN`, `\uNNNN` or `\UNNNNNNNN`. */
export function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return `\\${letter}${code.toString(16).padStart(width, '0')}`;
}

function reprString(text: string): string {
  if (/^[ -&(-[\]-~]*$/.test(text)) return `'${text}'`;
  const body = text.replace(/\\|(?! )[\p{C}\p{Z}]/gu, (mark) => SHORT_ESCAPES[mark] ?? escapeCharacter(mark));
  return text.includes("'") && !text.includes('"') ? `"${body}"` : `'${body.replaceAll("'", "\\'")}'`;
}
