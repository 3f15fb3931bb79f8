import { itemsAt, type Written } from '#shared/playbook/keywords.ts';
import { TowlineError } from '#shared/source/error.ts';
import { positionOf } from '#shared/source/position.ts';
import { asPlain } from '#shared/values/plain.ts';
import { type Raw, sourceOf, Template, type Value } from '#shared/values/value.ts';
import { bool, int, raw, str } from '../module/params.ts';
import { type ActionContext, defineAction } from './action.ts';

/** A variable and its members: all that text of unknown origin may ask for, since it can run nothing. */
const PLAIN_PATH = /^\s*[A-Za-z_]\w*(\.\w+|\[(-?\d+|\w+|'[^'\\]*'|"[^"\\]*")\])*\s*$/;

function showVariable(expression: string, { task, evaluation }: ActionContext): Value {
  const written = task.args.get('var');
  const at = positionOf(task.args, 'var') ?? task.at;
  if (typeof written === 'string' || PLAIN_PATH.test(expression)) {
    return evaluation.templar.lenientExpression(expression, at);
  }
  throw new TowlineError(`'var' must name a variable, and its template gave: ${expression}`, {
    at,
    hint: "Write it without {{ }}, or use 'msg'.",
  });
}

export const debug = defineAction({
  name: 'ansible.builtin.debug',
  summary: 'Print a message or a variable.',
  params: {
    msg: raw('What to print.', { default: 'Hello world!' }),
    var: str('An expression to print, without braces.'),
    verbosity: int('Print only from this many -v on.', { default: 0 }),
  },
  rules: { exclusive: [['msg', 'var']] },
  perform(args, context) {
    if (args.verbosity > context.run.options.verbosity) {
      return { result: { skipped: true, skipped_reason: 'Verbosity threshold not met.' } };
    }
    if (args.var) return { result: { [args.var]: asPlain(showVariable(args.var, context)) }, shown: true };
    return { result: { msg: context.given.get('msg') === null ? null : asPlain(args.msg) }, shown: true };
  },
});

export const fail = defineAction({
  name: 'ansible.builtin.fail',
  summary: 'Fail with a message.',
  params: { msg: raw('The message.', { default: 'Failed as requested from task' }) },
  perform: ({ msg }) => ({ result: { failed: true, msg: asPlain(msg) } }),
});

/** `that: "{{ checks }}"` may name a list that the author wrote. Text from anywhere else is never evaluated. */
function conditionsOf({ task, evaluation }: ActionContext): Written[] {
  const written = task.args.get('that');
  const name = written instanceof Template ? /^\{\{\s*(\w+)\s*\}\}$/.exec(written.source)?.[1] : undefined;
  const named: Raw | undefined = name === undefined ? undefined : evaluation.ladder.get(name);
  const authored = Array.isArray(named) && positionOf(named) !== undefined;
  return itemsAt(authored ? new Map([['that', named]]) : task.args, 'that');
}

export const assert = defineAction({
  name: 'ansible.builtin.assert',
  summary: 'Fail unless some conditions hold.',
  params: {
    that: raw('A condition as `when` takes it, or a list of them.'),
    fail_msg: raw('The message if one is false.', { default: 'Assertion failed', aliases: ['msg'] }),
    success_msg: raw('The message if all hold.', { default: 'All assertions passed' }),
    quiet: bool('Do not print the result of a success.', { default: false }),
  },
  unevaluated: ['that'],
  perform({ fail_msg, success_msg, quiet }, context) {
    if (!context.task.args.has('that')) throw new TowlineError('missing required arguments: that');
    const unmet = context.evaluation.firstFalse(conditionsOf(context));
    if (!unmet) return { result: { msg: asPlain(success_msg) }, shown: !quiet };
    const assertion = sourceOf(unmet.raw) ?? false;
    return { result: { failed: true, evaluated_to: false, assertion, msg: asPlain(fail_msg) }, shown: !quiet };
  },
});
