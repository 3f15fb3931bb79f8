import { TowlineError, Unsupported } from '../source/error.ts';
import { defined } from '../values/absence.ts';
import { type Operator, PyObject, Tuple, tuple, type Value } from '../values/value.ts';
import { limitBits, limitCharacters, limitItems } from './limits.ts';
import { asFraction, toFloat } from './numbers.ts';
import { percent } from './percent.ts';
import { repeat } from './strings.ts';
import { isList, isNumber, typeName } from './types.ts';

function bitsOf(value: bigint): number {
  const estimate = Math.log2(Math.abs(Number(value)));
  return estimate < Infinity ? Math.max(estimate, 0) : value.toString(16).length * 4;
}

function divisor<T extends bigint | number>(value: T): T {
  if (Number(value) === 0) throw new TowlineError('division by zero');
  return value;
}

/** Python's remainder takes the divisor's sign. */
function intRemainder(a: bigint, b: bigint): bigint {
  return ((a % divisor(b)) + b) % b;
}

function floatRemainder(a: number, b: number): number {
  const rest = a % divisor(b);
  return rest === 0 ? 0 * Math.sign(b) : rest < 0 !== b < 0 ? rest + b : rest;
}

/** Rounded once, even where the operands are too long for floats. */
function intQuotient(a: bigint, b: bigint): number {
  if (a === 0n || Math.max(bitsOf(a), bitsOf(divisor(b))) < 53) return Number(a) / Number(divisor(b));
  const shift = Math.max(0, Math.ceil(bitsOf(b) - bitsOf(a)) + 70);
  const scaled = a << BigInt(shift);
  const quotient = scaled / b;
  return toFloat(scaled % b === 0n ? quotient : quotient | 1n) / 2 ** shift;
}

function exactPower(base: number, exponent: number): number {
  const [top, bottom] = asFraction(base).map((part) => part ** BigInt(Math.abs(exponent))) as [bigint, bigint];
  return exponent < 0 ? intQuotient(bottom, top) : intQuotient(top, bottom);
}

function floatPower(a: number, b: number): number {
  if (b < 0) divisor(a);
  if (a < 0 && !Number.isInteger(b)) throw new Unsupported('Towline does not support complex numbers');
  // V8's own power is not correctly rounded even for 10 ** -5, so whole powers are worked out exactly.
  const isExact = Number.isInteger(b) && Math.abs(b) <= 1000 && Math.abs(b * Math.log2(Math.abs(a))) < 900;
  const result = isExact ? exactPower(a, b) : a ** b;
  if (Number.isFinite(result) || !Number.isFinite(a + b)) return result;
  throw new TowlineError('the result is too large for a float');
}

const ON_INTS: Readonly<Record<Operator, (a: bigint, b: bigint) => Value>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => {
    limitBits(bitsOf(a) + bitsOf(b));
    return a * b;
  },
  '/': intQuotient,
  '//': (a, b) => (a - intRemainder(a, b)) / b,
  '%': intRemainder,
  '**': (a, b) => {
    if (b < 0n) return floatPower(toFloat(a), toFloat(b));
    limitBits(bitsOf(a) * Number(b));
    return a ** b;
  },
};

const ON_FLOATS: Readonly<Record<Operator, (a: number, b: number) => number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / divisor(b),
  '//': (a, b) => {
    const rest = a % divisor(b);
    return Math.round((a - rest) / b - Number(rest !== 0 && rest < 0 !== b < 0)) || 0 * (a / b);
  },
  '%': floatRemainder,
  '**': floatPower,
};

function repeated(sequence: Value, count: Value): Value | undefined {
  if (typeof count !== 'bigint' && typeof count !== 'boolean') return undefined;
  const times = Math.max(0, Number(count));
  if (typeof sequence === 'string') return repeat(sequence, times);
  if (!isList(sequence) && !(sequence instanceof Tuple)) return undefined;
  const size = sequence.length * times;
  limitItems(size);
  const items = Array.from({ length: size }, (_, index) => sequence[index % sequence.length] as Value);
  return sequence instanceof Tuple ? tuple(items) : items;
}

function joined(a: Value, b: Value): Value | undefined {
  if (typeof a === 'string' && typeof b === 'string') {
    limitCharacters(a.length + b.length);
    return a + b;
  }
  const areTuples = a instanceof Tuple && b instanceof Tuple;
  if (!areTuples && !(isList(a) && isList(b))) return undefined;
  limitItems(a.length + b.length);
  return areTuples ? tuple(a.concat(b)) : a.concat(b);
}

function onOthers(operator: Operator, a: Value, b: Value): Value | undefined {
  if (operator === '%' && typeof a === 'string') return percent(a, b);
  defined(a);
  defined(b);
  if (operator === '+') return joined(a, b);
  return operator === '*' ? (repeated(a, b) ?? repeated(b, a)) : undefined;
}

/** Python's `a OP b`. */
export function operate(operator: Operator, a: Value, b: Value): Value {
  if (isNumber(a) && isNumber(b)) {
    if (typeof a === 'number' || typeof b === 'number') return ON_FLOATS[operator](toFloat(a), toFloat(b));
    return ON_INTS[operator](BigInt(a), BigInt(b));
  }
  const result =
    onOthers(operator, a, b) ??
    (a instanceof PyObject ? a.operate?.(operator, b, false) : undefined) ??
    (b instanceof PyObject ? b.operate?.(operator, a, true) : undefined);
  if (result !== undefined) return result;
  const mixesText = (typeof a === 'string' && isNumber(b)) || (isNumber(a) && typeof b === 'string');
  throw new TowlineError(`${operator} does not work on ${typeName(a)} and ${typeName(b)}`, {
    hint: mixesText ? "Make the text a number with '| int', or join text with '~'." : undefined,
  });
}

/** Python's `-value` and `+value`. */
export function signed(sign: '-' | '+', value: Value): Value {
  if (!isNumber(value)) throw new TowlineError(`unary ${sign} does not work on ${typeName(defined(value))}`);
  const number = typeof value === 'boolean' ? BigInt(value) : value;
  return sign === '-' ? -number : number;
}
