import { setTimeout as sleep } from 'node:timers/promises';
import { checkVariableName, dictAt, itemsAt } from '#shared/playbook/keywords.ts';
import { loopItems } from '#shared/playbook/loop-items.ts';
import { UndefinedError, WithheldError } from '#shared/templating/templar.ts';
import { dict } from '#shared/values/plain.ts';
import type { Dict, RawDict, Value } from '#shared/values/value.ts';
import { type Attempt, attempt, failedBy, holds, ownVariables, skippedBy } from './attempt.ts';
import type { Evaluation } from './evaluation.ts';
import { Growth } from './growth.ts';
import type { Assignment } from './perform.ts';
import { isUnread } from './task-context.ts';

/** One turn of a loop. */
interface Turn extends Attempt {
  /** `item` and its relatives. */
  readonly variables: Dict;
  readonly label: Value;
}

export interface Looped extends Attempt {
  readonly turns?: readonly Turn[];
  /** The last turn's. */
  readonly evaluation?: Evaluation;
}

type Report = (turn: Turn, evaluation: Evaluation) => void;

function extended(items: Value[], i: number, withAll: boolean): Dict {
  const { length } = items;
  const place = dict({ index: i + 1, index0: i, first: i === 0, last: i + 1 === length, length });
  place.set('revindex', BigInt(length - i)).set('revindex0', BigInt(length - i - 1));
  if (withAll) place.set('allitems', items);
  if (i + 1 < length) place.set('nextitem', items[i + 1] ?? null);
  return i > 0 ? place.set('previtem', items[i - 1] ?? null) : place;
}

function summarise(turns: Turn[]): Looped {
  const some = (key: string): boolean => turns.some(({ result }) => holds(result, key));
  const skipped = turns.every(({ result }) => holds(result, 'skipped'));
  const result: Dict = new Map<string, Value>([['results', turns.map((turn) => turn.result)]]);
  result.set('skipped', skipped).set('changed', some('changed'));
  if (some('unreachable')) result.set('unreachable', true);
  if (some('failed')) result.set('failed', true);
  result.set('msg', some('failed') ? 'One or more items failed' : `All items ${skipped ? 'skipped' : 'completed'}`);
  return { result, turns, topics: turns.flatMap((turn) => turn.topics ?? []) };
}

/** A loop that builds a list with `set_fact` would otherwise hold on to that list at each of its lengths. */
function forgetReplaced(earlier: Turn, later: Turn): void {
  if (earlier.delegate !== later.delegate || earlier.held || earlier.gains?.facts) return;
  for (const name of later.gains?.set?.keys() ?? []) earlier.gains?.set?.delete(name);
  earlier.args?.clear();
}

async function runTurns(assignment: Assignment, base: Evaluation, items: Value[], report: Report): Promise<Looped> {
  const control = dictAt(assignment.task.keywords, 'loop_control');
  const name = (key: string): string | undefined => {
    const value = base.own(control, key);
    return value === undefined ? undefined : checkVariableName(value, control, key);
  };
  const flag = (key: string, otherwise: boolean): boolean =>
    base.flag(key, base.own(control, key) ?? otherwise) === true;
  const [itemName, indexName] = [name('loop_var') ?? 'item', name('index_var')];
  const pause = base.number('pause', base.own(control, 'pause') ?? 0) ?? 0;
  const breakWhen = itemsAt(control, 'break_when');
  // Each turn sees what the turns before it registered and set.
  const carried: RawDict = new Map();
  const turns: Turn[] = [];
  const forgets = isUnread(assignment.batch.run, assignment.task) && !assignment.batch.run.scopes.config.mergesDicts;
  const growth = forgets ? Growth.of(assignment.task) : undefined;
  const each = { ...assignment, growth };
  let evaluation = base;
  let setter: Turn | undefined;
  for (const [i, item] of items.entries()) {
    if (i > 0 && pause > 0) await sleep(pause * 1000);
    const variables: Dict = new Map([[itemName, item]]).set('ansible_loop_var', itemName);
    if (indexName) variables.set(indexName, BigInt(i)).set('ansible_index_var', indexName);
    if (flag('extended', false)) variables.set('ansible_loop', extended(items, i, flag('extended_allitems', true)));
    evaluation = base.with(carried).with(variables);
    let done = await attempt(each, evaluation);
    for (const [key, value] of variables) done.result.set(key, value);
    for (const [key, raw] of ownVariables(assignment, done)) carried.set(key, raw);
    if (done.gains?.set) growth?.carry(done.gains.set, carried, variables);
    const after = base.with(carried).with(variables);
    let label = item;
    try {
      label = after.own(control, 'label') ?? item;
    } catch (error) {
      // Ansible fails the item for this, even one that was skipped. But a host is sent nothing for what it skips.
      if (error instanceof WithheldError && holds(done.result, 'skipped')) label = '(withheld)';
      else {
        const failure = failedBy(error, assignment);
        done = { ...done, error: failure.error, result: new Map([...done.result, ...failure.result]) };
      }
    }
    const turn = { ...done, variables, label };
    turns.push(turn);
    report(turn, evaluation);
    if (forgets && turn.gains?.set) {
      if (setter) forgetReplaced(setter, turn);
      setter = turn;
    }
    if (breakWhen.length > 0 && !after.firstFalse(breakWhen)) break;
  }
  return { ...summarise(turns), evaluation };
}

/** A list that is undefined, or was not sent to this host, is no error behind a false `when`. */
function withoutItems(error: unknown, assignment: Assignment, evaluation: Evaluation): Attempt {
  try {
    const unmet = error instanceof UndefinedError || error instanceof WithheldError ? evaluation.unmet() : undefined;
    if (unmet) return skippedBy(unmet);
  } catch {
    // The condition needs an item, so the list's own error is the one to tell.
  }
  return failedBy(error, assignment);
}

export async function runLoop(assignment: Assignment, evaluation: Evaluation, report: Report): Promise<Looped> {
  try {
    const items = loopItems(assignment.task, evaluation.templar);
    if (items.length > 0) return await runTurns(assignment, evaluation, items, report);
    return { result: dict({ changed: false, skipped: true, skipped_reason: 'No items in the list', results: [] }) };
  } catch (error) {
    return withoutItems(error, assignment, evaluation);
  }
}
