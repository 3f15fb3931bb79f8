import { isHashable, ValueSet } from '../python/compare.ts';
import { str } from '../python/repr.ts';
import { contains, iterate } from '../python/sequences.ts';
import { isNumber, truthy, typeName } from '../python/types.ts';
import { TowlineError } from '../source/error.ts';
import { acceptingUndefined, type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import { toBoolean } from '../values/boolean.ts';
import { Undefined, type Value } from '../values/value.ts';
import { named } from './arguments.ts';

/** Narrower than what options accept: `y` and `t` are false here. */
const TRUE = new Set(['yes', 'on', '1', 'true']);

export const LOGIC_FILTERS: Registry<Plugin> = {
  bool: plugin([], (value) =>
    isNumber(value) ? Number(value) === 1 : typeof value === 'string' && TRUE.has(value.toLowerCase()),
  ),

  ternary: acceptingUndefined(
    plugin(['true_val', 'false_val', 'none_val?'], (value, ifTrue, ifFalse, ifNone = null) => {
      if (value === null && ifNone !== null) return ifNone;
      return truthy(value) ? ifTrue : ifFalse;
    }),
  ),

  mandatory: acceptingUndefined(
    plugin(['msg?'], (value, message = null) => {
      if (!(value instanceof Undefined)) return value;
      const missing = value.name ? `Mandatory variable '${value.name}' not defined.` : `Mandatory: ${value.reason}`;
      throw new TowlineError(message === null ? missing : str(message), { at: value.at });
    }),
  ),

  type_debug: acceptingUndefined(plugin([], typeName)),
};

function isSubset(items: Value, others: Value): boolean {
  const [part, whole] = [iterate(items), iterate(others)];
  if (!part.every(isHashable) || !whole.every(isHashable))
    throw new TowlineError('lists and dicts cannot be members of a set', { hint: "Test '| difference(...) == []'." });
  const members = new ValueSet(whole);
  return part.every((item) => members.has(item));
}

function isTruthy(value: Value, convert: Value = false): boolean {
  return (truthy(convert) ? toBoolean(value) : undefined) ?? truthy(value);
}

export const LOGIC_TESTS: Registry<Plugin> = named({
  all: plugin([], (items) => iterate(items).every(truthy)),
  any: plugin([], (items) => iterate(items).some(truthy)),
  contains: plugin(['value'], contains),
  'subset issubset': plugin(['b'], isSubset),
  'superset issuperset': plugin(['b'], (items, others) => isSubset(others, items)),
  'nan isnan': plugin([], Number.isNaN),
  truthy: plugin(['convert_bool?'], isTruthy),
  falsy: plugin(['convert_bool?'], (value, convert) => !isTruthy(value, convert)),
});
