import { parseExpression } from '#shared/jinja/parse.ts';
import type { Expression } from '#shared/jinja/tree.ts';
import type { Written } from '#shared/playbook/keywords.ts';
import { truthy } from '#shared/python/types.ts';
import { type Raw, Undefined } from '#shared/values/value.ts';
import { type Locals, settle } from './possible.ts';
import { attempt } from './unknown.ts';
import { holdsVolatile, type View } from './view.ts';

interface Verdict {
  /** Nothing if only the host can tell. */
  readonly holds: boolean | undefined;
  /** How many of the conditions the host may evaluate. */
  readonly evaluated: number;
}

/** `a and b` is false if either is, whatever the other may be; and so for `or`. */
export function decide(view: View, node: Expression, locals: Locals = new Map()): boolean | undefined {
  if (node.kind === 'not') {
    const inner = decide(view, node.operand, locals);
    return inner === undefined ? undefined : !inner;
  }
  if (node.kind === 'binary' && (node.operator === 'and' || node.operator === 'or')) {
    const decisive = node.operator === 'or';
    const left = decide(view, node.left, locals);
    if (left === decisive) return decisive;
    const right = decide(view, node.right, locals);
    return right === decisive || left !== undefined ? right : undefined;
  }
  const value = settle(view, node, locals);
  return value === undefined || value instanceof Undefined ? undefined : attempt(() => truthy(value));
}

function holds(view: View, raw: Raw): boolean | undefined {
  if (typeof raw === 'string' && raw.trim() !== '') return attempt(() => decide(view, parseExpression(raw).tree));
  return holdsVolatile(raw) ? undefined : attempt(() => view.templar.condition(raw));
}

/** What the revision settles of a `when`. */
export function verdictOf(view: View, conditions: readonly Written[]): Verdict {
  let all: true | undefined = true;
  for (const [index, { raw }] of conditions.entries()) {
    const one = holds(view, raw);
    if (one === false) return { holds: false, evaluated: index + 1 };
    all &&= one;
  }
  return { holds: all, evaluated: conditions.length };
}
