import { didYouMean } from '#shared/text/nearest.ts';
import type { Dict, Value } from '#shared/values/value.ts';
import { convert, type Environment } from './conversion.ts';
import { Failure, fail } from './module.ts';
import type { Args, Param, Params, Rules, Spec } from './params.ts';

const spellings = new WeakMap<Params, Map<unknown, string>>();

/** Each name and alias, with the parameter's main name. */
function spellingsOf(params: Params): Map<unknown, string> {
  let names = spellings.get(params);
  if (!names) {
    names = new Map();
    for (const [name, param] of Object.entries(params)) {
      for (const spelling of [name, ...(param.aliases ?? [])]) names.set(spelling, name);
    }
    spellings.set(params, names);
  }
  return names;
}

/** What the task gave, by main name. A null is as good as nothing, and an alias beats the main name, as in Ansible. */
function givenArguments(
  spec: Pick<Spec, 'name' | 'params'> & { readonly freeForm?: string },
  args: Dict,
): Map<string, Value> {
  const names = spellingsOf(spec.params);
  const given = new Map<string, Value>();
  const unknown: string[] = [];
  for (const [key, value] of args) {
    if (key === '_raw_params') continue;
    const name = names.get(key);
    if (name === undefined) unknown.push(String(key));
    else if (value !== null && (key !== name || !given.has(name))) given.set(name, value);
  }
  if (unknown.length > 0) {
    const failure = new Failure(`Unsupported parameters for (${spec.name}) module: ${unknown.sort().join(', ')}.`);
    const known = [...names.keys()] as string[];
    failure.hint = didYouMean(unknown[0] ?? '', known) ?? `It takes: ${Object.keys(spec.params).sort().join(', ')}.`;
    throw failure;
  }
  const bare = args.get('_raw_params') ?? '';
  if (bare !== '') {
    if (!spec.freeForm) fail(`${spec.name} takes no free-form text: write each parameter as name=value or as a key`);
    if (given.has(spec.freeForm)) fail(`free-form text and '${spec.freeForm}' cannot both be given`);
    given.set(spec.freeForm, bare);
  }
  return given;
}

function checkRules(rules: Rules, given: Map<string, Value>, read: Record<string, unknown>): void {
  const has = (name: string): boolean => read[name] !== undefined;
  const lacking = (names: readonly string[]): string => names.filter((name) => !has(name)).join(', ');
  for (const names of rules.exclusive ?? []) {
    if (names.filter((name) => given.has(name)).length > 1)
      fail(`parameters are mutually exclusive: ${names.join('|')}`);
  }
  for (const names of rules.together ?? []) {
    if (names.some(has) && !names.every(has)) fail(`parameters are required together: ${names.join(', ')}`);
  }
  for (const names of rules.oneOf ?? []) {
    if (!names.some(has)) fail(`one of the following is required: ${names.join(', ')}`);
  }
  for (const [name, value, needed] of rules.requiredIf ?? []) {
    if (read[name] === value && !needed.every(has)) fail(`${name} is ${value}, which needs: ${lacking(needed)}`);
  }
  for (const [name, needed] of rules.requiredBy ?? []) {
    if (has(name) && !needed.every(has)) fail(`${name} needs: ${lacking(needed)}`);
  }
}

function readOne(name: string, param: Param, value: Value, environment: Environment): unknown {
  const { element, fields } = param;
  const converted = convert(name, param, value, environment);
  if (element) return (converted as Value[]).map((item) => readOne(name, element, item, environment));
  return fields ? readArguments({ name, summary: '', params: fields }, converted as Dict, environment) : converted;
}

/** A task's arguments as its module receives them: checked, converted and with defaults. */
export function readArguments<P extends Params>(spec: Spec<P>, args: Dict, environment: Environment = {}): Args<P> {
  const given = givenArguments(spec, args);
  const read: Record<string, unknown> = {};
  const missing: string[] = [];
  for (const name in spec.params) {
    const param = spec.params[name] as Param;
    const value = given.get(name);
    if (value !== undefined) read[name] = readOne(name, param, value, environment);
    else if (param.required) missing.push(name);
    else read[name] = Array.isArray(param.default) ? [...param.default] : param.default;
  }
  if (missing.length > 0) fail(`missing required arguments: ${missing.sort().join(', ')}`);
  if (spec.rules) checkRules(spec.rules, given, read);
  return read as Args<P>;
}
