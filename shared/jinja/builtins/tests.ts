import { operate } from '../../python/arithmetic.ts';
import { equals } from '../../python/compare.ts';
import { str } from '../../python/repr.ts';
import { isIterable } from '../../python/sequences.ts';
import { isLower, isUpper } from '../../python/strings.ts';
import { isNumber } from '../../python/types.ts';
import { acceptingUndefined, type Plugin, plugin, type Registry } from '../../templating/plugin.ts';
import { PyObject, Undefined, type Value } from '../../values/value.ts';
import { COMPARISONS } from '../comparisons.ts';
import { BLANK } from '../finalize.ts';
import { catalogueOf, type PluginKind } from '../plugins.ts';

function is(holds: (value: Value) => boolean): Plugin {
  return plugin([], holds);
}

function leaves(value: Value, divisor: Value, remainder: bigint): boolean {
  return equals(operate('%', value, divisor), remainder);
}

function names(kind: PluginKind): Plugin {
  return is((name) => typeof name === 'string' && catalogueOf(kind).find(name) !== undefined);
}

function comparing(operator: keyof typeof COMPARISONS, ...aliases: string[]): Registry<Plugin> {
  const test = plugin([operator === 'in' ? 'seq' : 'b'], COMPARISONS[operator]);
  return Object.fromEntries([operator, ...aliases].map((name) => [name, test]));
}

export const JINJA_TESTS: Registry<Plugin> = {
  ...comparing('==', 'eq', 'equalto'),
  ...comparing('!=', 'ne'),
  ...comparing('<', 'lt', 'lessthan'),
  ...comparing('<=', 'le'),
  ...comparing('>', 'gt', 'greaterthan'),
  ...comparing('>=', 'ge'),
  ...comparing('in'),
  boolean: is((value) => typeof value === 'boolean'),
  callable: is((value) => value === BLANK || (value instanceof PyObject && value.call !== undefined)),
  defined: acceptingUndefined(is((value) => !(value instanceof Undefined || value === BLANK))),
  divisibleby: plugin(['num'], (value, divisor) => leaves(value, divisor, 0n)),
  escaped: is(() => false),
  even: is((value) => leaves(value, 2n, 0n)),
  false: is((value) => value === false),
  filter: names('filter'),
  float: is((value) => typeof value === 'number'),
  integer: is((value) => typeof value === 'bigint'),
  iterable: is(isIterable),
  lower: is((value) => isLower(str(value))),
  mapping: is((value) => value instanceof Map),
  none: is((value) => value === null),
  number: is(isNumber),
  odd: is((value) => leaves(value, 2n, 1n)),
  sameas: plugin(['other'], (value, other) => value === other),
  sequence: is(isIterable),
  string: is((value) => typeof value === 'string'),
  test: names('test'),
  true: is((value) => value === true),
  undefined: acceptingUndefined(is((value) => value instanceof Undefined || value === BLANK)),
  upper: is((value) => isUpper(str(value))),
};
