import { choose } from '../filters/arguments.ts';
import { regexOf } from '../filters/regex.ts';
import { str } from '../python/repr.ts';
import { truthy, typeName } from '../python/types.ts';
import { TowlineError, Unsupported } from '../source/error.ts';
import type { Lookup, Registry } from '../templating/plugin.ts';
import type { Templar } from '../templating/templar.ts';
import { defined } from '../values/absence.ts';
import { isDict, type Value } from '../values/value.ts';
import { eachTerm, lookup, type Options } from './options.ts';

/** Fails, warns or does nothing, as an option says. */
function complain(message: string, manner: 'error' | 'warn' | 'ignore', templar: Templar): void {
  if (manner === 'error') throw new TowlineError(message);
  if (manner === 'warn') templar.setting.warn(message);
}

function config(name: string, options: Options, templar: Templar): Value[] {
  for (const option of ['plugin_type', 'plugin_name', 'show_origin']) {
    if (truthy(options.value(option) ?? false)) throw new Unsupported(`the config lookup's ${option} is not supported`);
  }
  const value = templar.setting.config(name);
  if (value !== undefined) return [value];
  const manner = choose(
    { error: 'error', warn: 'warn', skip: 'ignore' } as const,
    options.text('on_missing') ?? 'error',
    'on_missing',
  );
  complain(`Towline has no setting ${name}`, manner, templar);
  return [];
}

const NAME_MATCHES: Readonly<Record<string, (name: string, pattern: string) => boolean>> = {
  regex: (name, pattern) => regexOf(pattern).test(name),
  prefix: (name, pattern) => name.startsWith(pattern),
  suffix: (name, pattern) => name.endsWith(pattern),
};

function mergeVariables(pattern: string, options: Options, templar: Templar): Value[] {
  if (options.value('groups')) throw new Unsupported("merge_variables' groups is not supported");
  const matches = choose(NAME_MATCHES, options.text('pattern_type') ?? 'regex', 'pattern_type');
  const manner = choose(
    { error: 'error', warn: 'warn', ignore: 'ignore' } as const,
    options.text('override') ?? 'error',
    'override',
  );
  function merge(old: Value | undefined, value: Value, path: string): Value {
    if (old === undefined) return value;
    if (Array.isArray(old) && Array.isArray(value)) return [...old, ...value];
    if (!isDict(old) || !isDict(value)) {
      complain(`${path} would replace a value that is already set`, manner, templar);
      return value;
    }
    const merged = new Map(old);
    for (const [key, member] of value) merged.set(key, merge(old.get(key), member, `${path}.${str(key)}`));
    return merged;
  }
  let result = options.value('initial_value');
  for (const name of [...templar.variables.names()].filter((each) => matches(each, pattern)).sort()) {
    const value = defined(templar.variable(name));
    if (!(isDict(value) || Array.isArray(value)) || typeName(value) !== typeName(result ?? value)) {
      throw new TowlineError(`'${name}' cannot be merged: the variables must be all lists or all dicts`);
    }
    result = merge(result, value, name);
  }
  return [result ?? null];
}

export const VARIABLE_LOOKUPS: Registry<Lookup> = {
  vars: eachTerm((name, options, templar) => [
    (templar.variables.get(name) === undefined ? options.value('default') : undefined) ?? templar.variable(name),
  ]),
  varnames: eachTerm((pattern, _options, { variables }) =>
    [...variables.names()].filter((name) => regexOf(pattern).test(name)),
  ),
  inventory_hostnames: lookup((patterns, _options, { setting }) =>
    setting.matchHosts(patterns.flat().map(str).join(',')),
  ),
  config: eachTerm(config),
  'community.general.merge_variables': eachTerm(mergeVariables),
};
