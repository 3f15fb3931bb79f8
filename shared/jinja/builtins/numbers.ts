import { operate, signed } from '../../python/arithmetic.ts';
import { formatValue } from '../../python/format.ts';
import { parseInteger, parseReal, roundFloat, roundInt, toFloat, toInt } from '../../python/numbers.ts';
import { expectIndex, isNumber, truthy, wrongType } from '../../python/types.ts';
import { TowlineError } from '../../source/error.ts';
import { type Plugin, plugin, type Registry } from '../../templating/plugin.ts';
import type { Value } from '../../values/value.ts';

function number(value: Value): bigint | number {
  if (!isNumber(value)) wrongType(value, 'the input', 'a number');
  return typeof value === 'number' ? value : BigInt(value);
}

function int(value: Value, otherwise: Value = 0n, base: Value = 10n): Value {
  const exact = typeof value === 'string' && typeof base === 'bigint' ? parseInteger(value, Number(base)) : undefined;
  const found = exact ?? (typeof value === 'string' ? parseReal(value) : value);
  if (found === undefined || !isNumber(found) || Number.isNaN(found)) return otherwise;
  return typeof value === 'string' && typeof found === 'number' && !Number.isFinite(found) ? otherwise : toInt(found);
}

function round(value: Value, precision: Value = 0n, method: Value = 'common'): Value {
  const input = number(value);
  if (method === 'common') {
    const places = precision === null ? 0 : expectIndex(precision, 'the precision');
    const rounded = typeof input === 'bigint' ? roundInt(input, places) : roundFloat(input, places);
    return precision === null ? toInt(rounded) : rounded;
  }
  if (method !== 'ceil' && method !== 'floor') throw new TowlineError('the method must be common, ceil or floor');
  const scale = operate('**', 10n, precision);
  const scaled = operate('*', input, scale);
  return operate('/', typeof scaled === 'number' ? toInt(Math[method](scaled)) : scaled, scale);
}

function fileSize(value: Value, binary: Value = false): string {
  const bytes = toFloat(value);
  const base = truthy(binary) ? 1024 : 1000;
  if (bytes === 1) return '1 Byte';
  if (bytes < base) return `${toInt(bytes)} Bytes`;
  const prefixes = base === 1000 ? 'kMGTPEZY' : 'KMGTPEZY';
  let index = 0;
  while (index < prefixes.length - 1 && bytes >= base ** (index + 2)) index++;
  return `${formatValue((base * bytes) / base ** (index + 2), '.1f')} ${prefixes[index]}${base === 1000 ? 'B' : 'iB'}`;
}

export const NUMBER_FILTERS: Registry<Plugin> = {
  abs: plugin([], (value) =>
    typeof value === 'number' ? Math.abs(value) : signed(number(value) < 0 ? '-' : '+', value),
  ),
  filesizeformat: plugin(['binary?'], fileSize),
  float: plugin(['default?'], (value, otherwise = 0) => {
    if (typeof value === 'string') return parseReal(value) ?? otherwise;
    return isNumber(value) ? toFloat(value) : otherwise;
  }),
  int: plugin(['default?', 'base?'], int),
  round: plugin(['precision?', 'method?'], round),
};
