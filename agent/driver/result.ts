import type { Diff } from '#shared/events/events.ts';
import { splitLines } from '#shared/python/strings.ts';
import { TowlineError, Unsupported } from '#shared/source/error.ts';
import { dict } from '#shared/values/plain.ts';
import { type Dict, isDict, type Value } from '#shared/values/value.ts';
import type { Completion } from '../module/invocation.ts';
import { layoutOf } from '../module/layout.ts';
import { Failure, type Result } from '../module/module.ts';
import type { Param, Params } from '../module/params.ts';

export function toDict(result: Result | Dict): Dict {
  return result instanceof Map ? result : dict(result);
}

/** What Towline cannot do is no result of a module, and is thrown on. */
export function failureResult(error: unknown): Dict {
  if (error instanceof Unsupported) throw error;
  const result = toDict(error instanceof Failure ? error.result : {});
  result.set('failed', true);
  if (error instanceof TowlineError) return result.set('msg', [error.message, error.hint].filter(Boolean).join(' '));
  const { message = String(error), stack = '', syscall, name } = error as NodeJS.ErrnoException;
  if (syscall || name === 'AbortError' || name === 'TimeoutError') return result.set('msg', message);
  return result.set('msg', `The module met a fault in Towline: ${message}`).set('exception', stack);
}

export function addLines(result: Dict): void {
  for (const name of ['stdout', 'stderr']) {
    const text = result.get(name);
    if (typeof text === 'string' && !result.has(`${name}_lines`)) result.set(`${name}_lines`, splitLines(text));
  }
}

function secretsOf(param: Param, value: Value | undefined, secret = param.secret): string[] {
  if (value === undefined || value === null || typeof value === 'boolean') return [];
  if (Array.isArray(value))
    return value.flatMap((item) => secretsOf(param.element ?? param, item, secret || param.element?.secret));
  if (!isDict(value)) return secret && value !== '' ? [String(value)] : [];
  if (secret) return [...value.values()].flatMap((item) => secretsOf(param, item, true));
  return param.fields ? secretsIn(param.fields, value) : [];
}

/** The values that a task gave to parameters marked `secret`. */
export function secretsIn(params: Params, args: Dict): string[] {
  const secrets: string[] = [];
  const { spellings, guarded } = layoutOf(params);
  if (!guarded) return secrets;
  for (const [key, value] of args) {
    const known = spellings.get(key);
    if (known) secrets.push(...secretsOf(known.param, value));
  }
  return secrets;
}

export function mask({ result, diffs }: Completion, secrets: readonly string[]): Completion {
  if (secrets.length === 0) return { result, diffs };
  const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
  const hide = (text: string): string =>
    longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '********'), text);
  const visit = (value: Value): Value => {
    if (typeof value === 'string') return secrets.includes(value) ? 'VALUE_SPECIFIED_IN_NO_LOG_PARAMETER' : hide(value);
    if (Array.isArray(value)) return value.map(visit);
    return isDict(value) ? new Map([...value].map(([key, item]) => [key, visit(item)])) : value;
  };
  const hideIn = (diff: Diff): Diff =>
    Object.fromEntries(Object.entries(diff).map(([key, part]) => [key, typeof part === 'string' ? hide(part) : part]));
  return { result: visit(result) as Dict, diffs: diffs.map(hideIn) };
}
