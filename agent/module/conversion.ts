import { parseJson } from '#shared/python/json.ts';
import { readLiteral } from '#shared/python/literal.ts';
import { parseReal } from '#shared/python/numbers.ts';
import { expandUser, expandVariables } from '#shared/python/paths.ts';
import { str } from '#shared/python/repr.ts';
import { split } from '#shared/python/shlex.ts';
import { didYouMean } from '#shared/text/nearest.ts';
import { FALSE_WORDS, TRUE_WORDS, toBoolean } from '#shared/values/boolean.ts';
import { type Dict, isDict, type Value } from '#shared/values/value.ts';
import { homeOf } from '../host/passwd.ts';
import { Failure, fail } from './module.ts';
import type { Param, ParamType } from './params.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

function toFloat(value: Value): number | undefined {
  if (typeof value !== 'string') return typeof value === 'object' ? undefined : Number(value);
  const number = parseReal(value);
  return Number.isFinite(number) ? number : undefined;
}

function toList(value: Value): Value[] | undefined {
  if (Array.isArray(value)) return [...value];
  if (typeof value === 'string') return value.split(',');
  return typeof value === 'object' ? undefined : [str(value)];
}

function toDict(value: Value): Dict | undefined {
  if (typeof value !== 'string') return isDict(value) ? value : undefined;
  if (value.startsWith('{')) {
    try {
      return parseJson(value) as Dict;
    } catch {
      const literal = readLiteral(value);
      return isDict(literal) ? literal : undefined;
    }
  }
  const pairs = split(value.replace(/("[^"]*"|'[^']*'|\\.)|,/g, (_, quoted) => quoted ?? ' '));
  if (pairs.length === 0 || !pairs.every((pair) => pair.includes('='))) return undefined;
  return new Map(pairs.map((pair) => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]));
}

/** Expands `$NAME`, `${NAME}`, `~` and `~user`, and leaves as it is whatever is unknown. */
export function expandPath(text: string, environment: Environment): string {
  if (!text.includes('$') && !text.startsWith('~')) return text;
  const expanded = expandVariables(text, (name) => (Object.hasOwn(environment, name) ? environment[name] : undefined));
  return expandUser(expanded, (user) => homeOf(user, environment));
}

const CONVERSIONS: Readonly<Record<ParamType, (value: Value, environment: Environment) => unknown>> = {
  str: (value) => (value === null ? '' : str(value)),
  path: (value, environment) => expandPath(str(value), environment),
  bool: toBoolean,
  int: (value) => (Number.isInteger(toFloat(value)) ? toFloat(value) : undefined),
  float: toFloat,
  list: toList,
  dict: toDict,
  raw: (value) => value,
  // Python takes a boolean for a number, so roles with the common slip `directory_mode: true` run.
  mode: (value) =>
    typeof value === 'bigint' || typeof value === 'boolean'
      ? Number(value)
      : typeof value === 'string'
        ? value
        : undefined,
};

function choose(name: string, choices: readonly string[], text: string): string {
  if (choices.includes(text)) return text;
  // YAML makes a boolean of `yes` or `off`, which then stands for the one choice that reads the same way.
  const words = text === 'True' ? TRUE_WORDS : text === 'False' ? FALSE_WORDS : undefined;
  const [only, other] = choices.filter((choice) => words?.has(choice));
  if (only !== undefined && other === undefined) return only;
  const failure = new Failure(`value of ${name} must be one of: ${choices.join(', ')}, got: ${text}`);
  failure.hint = didYouMean(text, choices);
  throw failure;
}

/** One value as its parameter's type. The members of a list or dict are left as they are. */
export function convert(name: string, param: Param, value: Value, environment: Environment): unknown {
  const converted = CONVERSIONS[param.type](value, environment);
  if (converted === undefined) {
    fail(`argument '${name}' must be of type ${param.type}${param.secret ? '' : `, got: ${str(value)}`}`);
  }
  return param.choices ? choose(name, param.choices, converted as string) : converted;
}
