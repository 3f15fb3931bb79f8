import { didYouMean } from '#shared/text/nearest.ts';
import type { Dict, Value } from '#shared/values/value.ts';
import { convert, type Environment, expandPath } from './conversion.ts';
import { layoutOf } from './layout.ts';
import { Failure, fail } from './module.ts';
import type { Args, Param, Params, Rules, Spec } from './params.ts';

/**
 * What the task gave, by main name. As in Ansible, an alias beats the main name, and a null is as good as nothing,
 * except that it is empty text where text is required: a lookup with `errors='ignore'` gives such a null.
 */
function givenArguments(
  spec: Pick<Spec, 'name' | 'params'> & { readonly freeForm?: string },
  args: Dict,
): Map<string, Value> {
  const names = layoutOf(spec.params).spellings;
  const given = new Map<string, Value>();
  const unknown: string[] = [];
  args.forEach((written, key) => {
    if (key === '_raw_params') return;
    const found = names.get(key);
    const value = written ?? (found?.param.required && found.param.type === 'str' ? '' : null);
    if (!found) unknown.push(String(key));
    else if (value !== null && (key !== found.name || !given.has(found.name))) given.set(found.name, value);
  });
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
  const { defaults, required, unsettled } = layoutOf(spec.params);
  const read = { ...defaults };
  for (const name of unsettled) {
    const value = defaults[name] as string | unknown[];
    read[name] = typeof value === 'string' ? expandPath(value, environment) : [...value];
  }
  given.forEach((value, name) => {
    read[name] = readOne(name, spec.params[name] as Param, value, environment);
  });
  const missing = required.filter((name) => !given.has(name));
  if (missing.length > 0) fail(`missing required arguments: ${missing.sort().join(', ')}`);
  if (spec.rules) checkRules(spec.rules, given, read);
  return read as Args<P>;
}
