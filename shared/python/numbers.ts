import { TowlineError } from '../source/error.ts';
import type { Value } from '../values/value.ts';
import { limitBits } from './limits.ts';
import { strip } from './strings.ts';
import { isNumber, wrongType } from './types.ts';

/** Python refuses more digits than this, unless the base is a power of two. */
const MAX_DIGITS = 4300;
const PREFIXES: Readonly<Record<string, number>> = { '0x': 16, '0o': 8, '0b': 2 };

/** Python's `int(text, base)`; nothing where that fails. Base 0 takes the base from the prefix. */
export function parseInteger(text: string, base = 10): bigint | undefined {
  if (base === 10 && text.length <= MAX_DIGITS && /^-?\d+$/.test(text)) return BigInt(text);
  const [, sign, body] = /^([+-]?)(\w+)$/.exec(strip(text).toLowerCase()) ?? [];
  if (body === undefined || base === 1 || base < 0 || base > 36) return undefined;
  const prefixed = PREFIXES[body.slice(0, 2)];
  const radix = base || prefixed || 10;
  const digits = prefixed === radix ? body.slice(2).replace(/^_/, '') : body;
  if (/^$|^_|__|_$/.test(digits) || (base === 0 && radix === 10 && /^0.*[1-9]/.test(digits))) return undefined;
  const bare = digits.replaceAll('_', '');
  if (bare.length > MAX_DIGITS && !Number.isInteger(Math.log2(radix))) return undefined;
  limitBits(bare.length * Math.log2(radix));
  let result = 0n;
  for (const digit of bare) {
    const worth = Number.parseInt(digit, radix);
    if (Number.isNaN(worth)) return undefined;
    result = result * BigInt(radix) + BigInt(worth);
  }
  return sign === '-' ? -result : result;
}

/** Python's `float(text)`; nothing where that fails. */
export function parseReal(text: string): number | undefined {
  const bare = strip(text).replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(bare)) return Number(bare);
  if (/^[+-]?inf(inity)?$/i.test(bare)) return bare.startsWith('-') ? -Infinity : Infinity;
  return /^[+-]?nan$/i.test(bare) ? Number.NaN : undefined;
}

/** Python's `float(value)`. */
export function toFloat(value: Value): number {
  if (typeof value === 'number') return value;
  if (typeof value === 'string') return parseReal(value) ?? notANumber(value, 'a number');
  if (!isNumber(value)) return wrongType(value, 'the value', 'a number or a string');
  if (!Number.isFinite(Number(value))) throw new TowlineError('this integer is too large for a float');
  return Number(value);
}

/** Python's `int(value)`. */
export function toInt(value: Value): bigint {
  if (typeof value === 'string') return parseInteger(value) ?? notANumber(value, 'an integer');
  if (typeof value !== 'number') return isNumber(value) ? BigInt(value) : wrongType(value, 'the value', 'a number');
  if (!Number.isFinite(value)) throw new TowlineError('infinity and NaN cannot be made integers');
  return BigInt(Math.trunc(value));
}

function notANumber(text: string, wanted: string): never {
  throw new TowlineError(`'${text}' is not ${wanted}`);
}

/** A quotient of positive numbers, with a half going to the even side. */
function divideRounding(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  const twice = (numerator % denominator) * 2n;
  return twice > denominator || (twice === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** A finite number's exact value. */
export function asFraction(value: number | bigint): [numerator: bigint, denominator: bigint] {
  let [whole, halvings] = [value, 0n];
  for (; typeof whole === 'number' && !Number.isInteger(whole); halvings++) whole *= 2;
  return [BigInt(whole), 1n << halvings];
}

/** `|value| * 10 ** places` rounded, from the float's exact binary value: 2.675 is a little under, so it gives 267. */
export function scaledDigits(value: number | bigint, places: number): bigint {
  const [top, bottom] = asFraction(value < 0 ? -value : value);
  const power = 10n ** BigInt(Math.abs(places));
  const [up, down] = places >= 0 ? [power, 1n] : [1n, power];
  return divideRounding(top * up, bottom * down);
}

/** More decimal places than any float has. */
const MAX_PLACES = 400;

/** Python's `round(value, places)` for a float. */
export function roundFloat(value: number, places: number): number {
  if (!Number.isFinite(value) || value === 0 || places > MAX_PLACES) return value;
  const kept = Math.max(places, -MAX_PLACES);
  return Math.sign(value) * Number(`${scaledDigits(value, kept)}e${-kept}`);
}

/** Python's `round(value, places)` for an int. */
export function roundInt(value: bigint, places: number): bigint {
  if (places >= 0) return value;
  if (-places > value.toString().length) return 0n;
  return (value < 0n ? -1n : 1n) * scaledDigits(value, places) * 10n ** BigInt(-places);
}

const FIXED_BITS = 200n;

/** `ln(top / bottom)` in fixed point, for a ratio near 1. */
function fixedLog(top: bigint, bottom: bigint): bigint {
  const ratio = ((top - bottom) << FIXED_BITS) / (top + bottom);
  const square = (ratio * ratio) >> FIXED_BITS;
  let sum = 0n;
  for (let [term, odd] = [ratio, 1n]; term !== 0n; odd += 2n) {
    sum += term / odd;
    term = (term * square) / (1n << FIXED_BITS);
  }
  return 2n * sum;
}

/** Python's `math.log`. V8's own is off in the last digit even for 3. */
export function naturalLog(value: number): number {
  if (!(value > 0 && value < Infinity)) return Math.log(value);
  const power = BigInt(Math.round(Math.log2(value)));
  const [top, bottom] = asFraction(value);
  const near = power < 0n ? fixedLog(top << -power, bottom) : fixedLog(top, bottom << power);
  return Number(near + power * fixedLog(2n, 1n)) / 2 ** Number(FIXED_BITS);
}
