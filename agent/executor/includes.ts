import type { Outcome, TaskLabel } from '#shared/events/events.ts';
import { type Block, builtinName, type Task } from '#shared/playbook/model.ts';
import { bringRole } from '#shared/playbook/role.ts';
import { findTasksFile, inclusionBlock, readTasksFile } from '#shared/playbook/steps.ts';
import { repr, str } from '#shared/python/repr.ts';
import type { Dict, Value } from '#shared/values/value.ts';
import { failedBy, holds } from './attempt.ts';
import type { Evaluation } from './evaluation.ts';
import type { Looped } from './loop.ts';
import { outcomeOf } from './outcome.ts';
import { type Frame, type HostRun, isRunning, recapOf } from './state.ts';
import { account } from './task.ts';

/** One host's wish to include a file or role, for one item if there is a loop. */
export interface Inclusion {
  readonly host: HostRun;
  readonly args: Dict;
  readonly variables: Dict;
  readonly label: Value | undefined;
  readonly evaluation: Evaluation;
  readonly noLog: boolean;
}

export function inclusionsOf(host: HostRun, done: Looped, evaluation: Evaluation, { noLog }: Outcome): Inclusion[] {
  const turns = done.turns ?? [{ ...done, variables: new Map(), label: undefined }];
  return turns
    .filter(({ result }) => !holds(result, 'skipped'))
    .map(({ args = new Map(), variables, label }) => ({ host, args, variables, label, evaluation, noLog }));
}

/** Hosts that include the same thing run it together. A host that includes it twice runs it twice. */
function grouped(inclusions: readonly Inclusion[]): [Inclusion, ...Inclusion[]][] {
  if (inclusions.every(({ host }) => host === inclusions[0]?.host)) return inclusions.map((each) => [each]);
  const groups = new Map<string, [Inclusion, ...Inclusion[]]>();
  for (const inclusion of inclusions) {
    let key = repr([inclusion.args, inclusion.variables]);
    while (groups.get(key)?.some(({ host }) => host === inclusion.host)) key += '+';
    if (groups.has(key)) groups.get(key)?.push(inclusion);
    else groups.set(key, [inclusion]);
  }
  return [...groups.values()];
}

function load({ batch }: Frame, task: Task, { args, variables, evaluation }: Inclusion): [what: string, block: Block] {
  const { scopes } = batch.run;
  const item = evaluation.keep(variables);
  const block = inclusionBlock(task, item);
  if (builtinName(task.action) === 'include_role') {
    // Set to false in so many words, `private_role_vars` opens included roles too.
    const isPublic = scopes.config.given.DEFAULT_PRIVATE_ROLE_VARS === false;
    const role = bringRole(scopes, task, args, block, { item, isPublic });
    block.steps.push(role);
    return [str(args.get('name') ?? args.get('role') ?? ''), block];
  }
  const file = findTasksFile(scopes, task, str(args.get('file') ?? args.get('_raw_params') ?? '').trim());
  return [file, Object.assign(block, { steps: readTasksFile(scopes, file, block, task.handler) })];
}

/** Loads all that a task included, and gives each part with the hosts that asked for it. */
export function loadInclusions(
  frame: Frame,
  task: Task,
  label: TaskLabel,
  inclusions: Inclusion[],
): [Block, HostRun[]][] {
  const { batch } = frame;
  const loaded: [Block, HostRun[]][] = [];
  for (const group of grouped(inclusions)) {
    const [first] = group;
    const hosts = group.map(({ host }) => host).filter(isRunning);
    try {
      const [what, block] = load(frame, task, first);
      const { secret } = first.evaluation.secrecy;
      const names = hosts.map((host) => host.name);
      if (hosts.length > 0)
        batch.run.emit({ type: 'included', what, hosts: names, label: first.label, secret, noLog: first.noLog });
      for (const name of names) recapOf(batch.run, name).ok++;
      loaded.push([block, hosts]);
    } catch (error) {
      for (const host of hosts) {
        const assignment = { batch, task, label, host: host.name };
        const done = failedBy(error, assignment);
        const outcome = { ...outcomeOf(assignment, done, first.evaluation, process.uptime()), ignored: false };
        batch.run.emit({ type: 'result', looped: false, ...outcome });
        // Ansible counts this as a failure even where a `rescue` goes on to mend it.
        account({ ...frame, rescued: false }, host, task, outcome, done, first.evaluation);
        host.fallen = !frame.rescued;
      }
    }
  }
  return loaded;
}
