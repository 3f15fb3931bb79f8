import { limitBits } from './limits.ts';
import { scaledDigits } from './numbers.ts';
import { reprFloat } from './repr.ts';

function withPoint(digits: string, places: number, keepPoint: boolean): string {
  const padded = digits.padStart(places + 1, '0');
  const whole = padded.slice(0, padded.length - places);
  return places > 0 || keepPoint ? `${whole}.${padded.slice(whole.length)}` : whole;
}

/** The first `count` digits, rounded, and the power of ten of the first. */
function significant(size: number, count: number): [digits: string, exponent: number] {
  if (size === 0) return ['0'.repeat(count), 0];
  // One too low at first, since the shortest form of a float just under a power of ten is that power.
  for (let exponent = Number(size.toExponential().split('e')[1]) - 1; ; exponent++) {
    const digits = scaledDigits(size, count - 1 - exponent).toString();
    if (digits.length <= count) return [digits, exponent];
  }
}

function exponentPart(exponent: number): string {
  return `e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

/** A float without its sign, for the format types `e`, `f`, `g` and none. */
export function formatMagnitude(size: number, type: string, precision: number | undefined, alternate: boolean): string {
  if (!Number.isFinite(size) || (type === '' && precision === undefined)) return reprFloat(size);
  const places = precision ?? 6;
  limitBits(places * 4);
  if (type === 'f') return withPoint(scaledDigits(size, places).toString(), places, alternate);
  const count = type === 'e' ? places + 1 : Math.max(places, 1);
  const [digits, exponent] = significant(size, count);
  const isFixed = type !== 'e' && exponent >= -4 && exponent < (type === '' ? count - 1 : count);
  let text = withPoint(digits, isFixed ? count - 1 - exponent : count - 1, alternate);
  if (type !== 'e' && !alternate && text.includes('.')) text = text.replace(/\.?0*$/, '');
  if (!isFixed) return text + exponentPart(exponent);
  return type === '' && !text.includes('.') ? `${text}.0` : text;
}
