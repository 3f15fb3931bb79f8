import { prepareAddition } from '#shared/jinja/evaluate.ts';
import { accumulated } from '#shared/playbook/keywords.ts';
import { builtinName, type Task } from '#shared/playbook/model.ts';
import { keyIn } from '#shared/python/compare.ts';
import { limitItems } from '#shared/python/limits.ts';
import { length } from '#shared/python/sequences.ts';
import type { Templar } from '#shared/templating/templar.ts';
import { markSettled } from '#shared/values/settled.ts';
import { Deferred, type Dict, isDict, type RawDict, type Scalar, Template, type Value } from '#shared/values/value.ts';
import type { Evaluation } from './evaluation.ts';

type Whole = Value[] | Dict;

interface Growing {
  /** Changed in place, so no template is ever given it. */
  readonly whole: Whole;
  readonly addition: (templar: Templar) => Value;
  /** What this turn's addition came to, and the keys in it that were `omit`. */
  pending?: { readonly value: Value; readonly omitted: readonly Scalar[] } | undefined;
}

/** A smaller container is as quickly copied. */
const LEAST_MEMBERS = 256;

/** With these, a turn's value is read before the turn is over, or goes to a host of its own. */
const WATCHFUL = ['changed_when', 'failed_when', 'until', 'retries', 'delegate_to'];

function copy(whole: Whole): Whole {
  return isDict(whole) ? new Map(whole) : whole.slice();
}

function extend(whole: Whole, { value, omitted }: NonNullable<Growing['pending']>): void {
  if (isDict(whole)) {
    for (const [key, member] of value as Dict) whole.set(keyIn(whole, key), member);
    for (const key of omitted) whole.delete(keyIn(whole, key));
  } else for (const item of value as Value[]) whole.push(item);
}

/**
 * Keeps a `set_fact` loop linear. `all + [item]` and `all | combine(more)` would copy `all` at each turn, so only what
 * they add is evaluated. Whatever else reads `all` gets a copy, made when it does.
 */
export class Growth {
  private readonly task: Task;
  private readonly growing = new Map<Scalar, Growing>();

  private constructor(task: Task) {
    this.task = task;
  }

  /** For a loop of whose turns only the last one's values are ever read. */
  static of(task: Task): Growth | undefined {
    const watched = task.args.has('cacheable') || WATCHFUL.some((keyword) => accumulated(task, keyword).length > 0);
    return builtinName(task.action) === 'set_fact' && !watched ? new Growth(task) : undefined;
  }

  /** What an argument adds, in place of its value. Nothing if it is to be evaluated as written. */
  argument(name: Scalar, evaluation: Evaluation): Value | undefined {
    const growing = this.growing.get(name);
    if (!growing) return undefined;
    const { at } = this.task.args.get(name) as Template;
    const lazy = growing.addition(evaluation.templar);
    const value = evaluation.finalize(lazy, at);
    const omitted = isDict(lazy) ? [...lazy.keys()].filter((key) => !(value as Dict).has(key)) : [];
    limitItems(length(growing.whole) + length(value));
    growing.pending = { value, omitted };
    return value;
  }

  /** Puts the whole in place of each addition in what a turn has `set`, and gives it to the next as `carried`. */
  carry(set: RawDict, carried: RawDict, loopVariables: Dict): void {
    for (const [name, value] of set as Dict) {
      let growing = this.growing.get(name);
      if (growing?.pending?.value === value) extend(growing.whole, growing.pending);
      else growing = loopVariables.has(name) ? undefined : this.begin(name, value);
      if (!growing) {
        this.growing.delete(name);
        continue;
      }
      const { whole } = growing;
      let copied: Whole | undefined;
      this.growing.set(name, growing);
      set.set(name, whole);
      const read = (): Whole => {
        copied ??= markSettled(copy(whole));
        return copied;
      };
      carried.set(name, new Deferred(read, true));
    }
  }

  private begin(name: Scalar, value: Value): Growing | undefined {
    const written = this.task.args.get(name);
    if (!(isDict(value) || Array.isArray(value)) || length(value) < LEAST_MEMBERS) return undefined;
    const addition =
      written instanceof Template && prepareAddition(written, String(name), isDict(value) ? 'dict' : 'list');
    return addition ? { whole: copy(value), addition } : undefined;
  }
}
