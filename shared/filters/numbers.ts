import { operate } from '../python/arithmetic.ts';
import { formatValue } from '../python/format.ts';
import { naturalLog, scaledDigits, toFloat } from '../python/numbers.ts';
import { str } from '../python/repr.ts';
import { expectString, isNumber, truthy, wrongType } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import type { Value } from '../values/value.ts';

/** Each is 1024 times the one before. */
const UNITS = 'BKMGTPEZY';
const PREFIXES = ['', 'kilo', 'mega', 'giga', 'tera', 'peta', 'exa', 'zetta', 'yotta'];

function real(value: Value): number {
  return isNumber(value) ? toFloat(value) : wrongType(value, 'the value', 'a number');
}

function finite(result: number): number {
  if (!Number.isFinite(result)) throw new TowlineError('this has no result among the real numbers');
  return result;
}

function raised(value: number, exponent: number): number {
  return finite(toFloat(operate('**', value, exponent)));
}

function humanReadable(size: Value, isBits: Value = false, unit: Value = null): string {
  const amount = real(size);
  const fitting = [...UNITS].findLastIndex((letter, power) =>
    unit === null ? amount >= 1024 ** power : letter === str(unit).toUpperCase()[0],
  );
  const power = Math.max(fitting, 0);
  const name = power === 0 ? (truthy(isBits) ? 'bits' : 'Bytes') : UNITS[power] + (truthy(isBits) ? 'b' : 'B');
  return `${formatValue(amount / 1024 ** power, '.2f')} ${name}`;
}

/** Bytes, or bits, in a size such as `1.5 GB`. */
function humanToBytes(size: Value, defaultUnit: Value = null, isBits: Value = false): bigint {
  const [, amount, written] = /^(\d+|\d*\.\d+)(?:\s*([A-Za-z]+))?\s*$/.exec(str(size)) ?? [];
  if (amount === undefined) throw new TowlineError(`'${str(size)}' is not a size such as 10 MB`);
  const unit = written ?? (defaultUnit === null ? 'B' : expectString(defaultUnit, 'default_unit'));
  const power = UNITS.indexOf(unit.charAt(0).toUpperCase());
  const [letter, word] = truthy(isBits) ? ['b', 'bit'] : ['B', 'byte'];
  const spelled = unit.length === 1 || unit === UNITS[power] + letter || unit.toLowerCase() === PREFIXES[power] + word;
  if (power < 0 || !spelled) throw new TowlineError(`'${unit}' is not a unit such as M, M${letter} or mega${word}`);
  return scaledDigits(finite(Number(amount) * 1024 ** power), 0);
}

export const NUMBER_FILTERS: Registry<Plugin> = {
  log: plugin(['base?'], (value, base = Math.E) =>
    finite(real(base) === 10 ? Math.log10(real(value)) : naturalLog(real(value)) / finite(naturalLog(real(base)))),
  ),
  pow: plugin(['y'], (value, exponent) => raised(real(value), real(exponent))),
  root: plugin(['base?'], (value, base = 2) =>
    real(base) === 2 ? finite(Math.sqrt(real(value))) : raised(real(value), 1 / real(base)),
  ),
  human_readable: plugin(['isbits?', 'unit?'], humanReadable),
  human_to_bytes: plugin(['default_unit?', 'isbits?'], humanToBytes),
};
