import type { Outcome, TaskLabel } from '#shared/events/events.ts';
import { builtinName, isInclude, type Task } from '#shared/playbook/model.ts';
import { dict } from '#shared/values/plain.ts';
import type { RawDict } from '#shared/values/value.ts';
import { findAction } from '../actions/catalogue.ts';
import { type Attempt, attempt, holds, leftToAnother } from './attempt.ts';
import { Evaluation } from './evaluation.ts';
import { notify } from './handlers.ts';
import { type Inclusion, inclusionsOf, loadInclusions } from './includes.ts';
import { labelOf } from './label.ts';
import { type Looped, runLoop } from './loop.ts';
import { isRefusal, outcomeOf } from './outcome.ts';
import type { Assignment } from './perform.ts';
import { type Frame, type HostRun, isRunning, recapOf } from './state.ts';
import { runSteps } from './steps.ts';

/** Gives the hosts what the task registered and set. */
function store(
  { batch, task }: Assignment,
  done: Looped,
  outcome: Outcome,
  evaluation: Evaluation,
  hosts: readonly HostRun[],
): void {
  const { scopes } = batch.run;
  const merges = scopes.config.mergesDicts;
  if (outcome.noLog) evaluation.secrecy.secret = true;
  const succeeded = outcome.status === 'ok' || outcome.status === 'changed';
  for (const { gains, delegate, held } of done.turns ?? [done]) {
    if (!gains || !(succeeded || held)) continue;
    const delegated = delegate !== undefined && evaluation.flag('delegate_facts');
    for (const name of delegated ? [delegate] : hosts.map((host) => host.name)) {
      const state = scopes.state(name);
      if (gains.facts) state.addFacts(evaluation.keep(gains.facts), merges);
      if (gains.included) state.included.add(gains.included, task.at, merges);
      if (gains.set) state.set.add(evaluation.keep(gains.set), task.at, merges);
    }
  }
  const register = task.keywords.get('register');
  if (typeof register !== 'string' || register === '') return;
  const elsewhere = done.elsewhere ?? done.turns?.find((turn) => turn.elsewhere !== undefined)?.elsewhere;
  const registered: RawDict = new Map([[register, elsewhere ?? done.result]]);
  for (const host of hosts) scopes.state(host.name).set.add(evaluation.keep(registered), task.at, false);
}

/** Counts a task's outcome, and takes the host out of the play if it failed. */
export function account(
  frame: Frame,
  host: HostRun,
  task: Task,
  outcome: Outcome,
  done: Looped,
  evaluation: Evaluation,
): void {
  const { run } = frame.batch;
  const recap = recapOf(run, host.name);
  const { status, ignored, result } = outcome;
  if (status === 'skipped') recap.skipped++;
  else if (ignored || status === 'ok' || status === 'changed') {
    recap.ok++;
    if (ignored) recap.ignored++;
    if (holds(result, 'changed')) recap.changed++;
  } else if (status === 'unreachable') {
    recap.unreachable++;
    host.state = 'unreachable';
  } else {
    host.state = 'failed';
    host.refused ||= (done.turns ?? [done]).some(isRefusal);
    if (!frame.rescued || host.refused) {
      recap.failed++;
      host.fallen = true;
    } else {
      recap.rescued++;
      const failed = dict({
        name: task.keywords.has('name') ? outcome.task.name.replace(`${task.role?.name} : `, '') : '',
        action: String(task.action),
        args: done.args ?? {},
      });
      const variables = dict({ ansible_failed_task: failed, ansible_failed_result: result });
      run.scopes.state(host.name).set.add(evaluation.keep(variables), task.at, false);
    }
  }
}

async function runOnHost(
  frame: Frame,
  assignment: Assignment,
  host: HostRun,
  evaluation: Evaluation,
  sharers: readonly HostRun[],
): Promise<Inclusion[]> {
  const { batch, task } = assignment;
  const { run } = batch;
  const includes = isInclude(task);
  // An include that succeeds is told and counted when its file is loaded.
  const quiet = ({ status }: Outcome): boolean => includes && status === 'ok';
  const began = process.uptime();
  let turnBegan = began;
  if (task.at && run.sourceFile(task.at.file).encrypted) evaluation.secrecy.secret = true;
  const done: Looped =
    leftToAnother(assignment, evaluation) ??
    (task.loop
      ? await runLoop(assignment, evaluation, (turn, own) => {
          const outcome = outcomeOf(assignment, turn, own, turnBegan);
          turnBegan = process.uptime();
          if (!quiet(outcome)) run.emit({ type: 'item', label: turn.label, ...outcome });
        })
      : await attempt(assignment, evaluation));

  const last = done.turns?.at(-1);
  const whole: Attempt = last
    ? { ...done, error: done.turns?.find(isRefusal)?.error, held: last.held, bridged: last.bridged }
    : done;
  const outcome = outcomeOf(assignment, whole, done.evaluation ?? evaluation, began);
  store(assignment, done, outcome, done.evaluation ?? evaluation, sharers);
  const topics = outcome.status === 'changed' ? [...new Set(done.topics)] : [];
  notify(frame, host, assignment.label, topics, true);
  notify(frame, host, assignment.label, run.safeguards?.finished(batch.index, outcome, topics) ?? [], false);
  if (outcome.status !== 'skipped' && outcome.status !== 'unreachable' && task.role)
    host.rolesBegun.add(task.role.identity);
  if (quiet(outcome)) return inclusionsOf(host, done, evaluation, outcome);
  run.emit({ type: 'result', looped: last !== undefined, ...outcome });
  account(frame, host, task, outcome, done, evaluation);
  return [];
}

async function confirmed({ batch: { run } }: Frame, label: TaskLabel): Promise<boolean> {
  const question = `Perform task: ${label.name} (N)o/(y)es/(c)ontinue: `;
  const answer = (await run.stage.ask(question, { hidden: false, hasDefault: true }))?.toLowerCase() ?? '';
  if (answer.startsWith('c')) run.stepping = false;
  return /^[yc]/.test(answer);
}

/** Runs one task on each of some hosts in turn, and then what it included. */
export async function runTask(frame: Frame, task: Task, hosts: readonly HostRun[]): Promise<void> {
  const { batch } = frame;
  const { run } = batch;
  const [first] = hosts;
  if (!first) return;
  const evaluation = Evaluation.of(run.scopes, task, first.name);
  const label = labelOf(batch, task, evaluation);
  if (run.stepping && !(await confirmed(frame, label))) return;
  run.emit({ type: 'task', task: label });
  const runOnce = evaluation.flagOr('run_once', undefined) === true;
  const once = runOnce || findAction(builtinName(task.action))?.once === true;
  const inclusions: Inclusion[] = [];
  for (const host of once ? [first] : hosts) {
    const own = host === first ? evaluation : Evaluation.of(run.scopes, task, host.name);
    const sharers = once ? batch.hosts.filter((each) => each === host || isRunning(each)) : [host];
    const assignment = { batch, task, label, host: host.name, restoring: host.restoring };
    for (const inclusion of await runOnHost(frame, assignment, host, own, sharers)) {
      inclusions.push(inclusion);
    }
  }
  const included = loadInclusions(frame, task, label, inclusions);
  if (!hosts.every(isRunning)) {
    const fatal =
      runOnce || (evaluation.flagOr('any_errors_fatal', undefined) ?? run.scopes.config.flag('ANY_ERRORS_FATAL'));
    if (fatal) for (const host of batch.hosts.filter(isRunning)) host.state = 'failed';
    checkFailureLimit(frame);
  }
  for (const [block, owners] of included) await runSteps(frame, [block], owners);
}

function checkFailureLimit({ batch, rescued }: Frame): void {
  const limit = batch.maxFailPercentage;
  const lost = batch.hosts.filter(({ state }) => state === 'failed' || state === 'unreachable').length;
  if (limit === undefined || rescued || (lost / batch.hosts.length) * 100 <= limit) return;
  for (const host of batch.hosts.filter(isRunning)) host.state = 'failed';
  batch.stopped = 'playbook';
  batch.run.emit({ type: 'no-hosts', why: 'remaining' });
}
