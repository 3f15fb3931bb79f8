import type { Task } from '#shared/playbook/model.ts';
import { placed, TowlineError, Unsupported } from '#shared/source/error.ts';
import { dict } from '#shared/values/plain.ts';
import type { Dict } from '#shared/values/value.ts';
import { META } from '../actions/flow.ts';
import { readArguments } from '../module/arguments.ts';
import { skippedBy } from './attempt.ts';
import { Evaluation } from './evaluation.ts';
import { flushHandlers } from './handlers.ts';
import { labelOf } from './label.ts';
import { outcomeOf } from './outcome.ts';
import type { Frame, HostRun } from './state.ts';

type MetaAction = ReturnType<typeof readAction>;

function readAction(
  task: Task,
  evaluation: Evaluation,
): ReturnType<typeof readArguments<typeof META.params>>['action'] {
  return readArguments(META, (evaluation.finalize(task.args, task.at) ?? dict({})) as Dict).action;
}

/** These are decided for each host; the rest once, by the first. */
const PER_HOST: ReadonlySet<MetaAction> = new Set([
  'noop',
  'reset_connection',
  'end_host',
  'end_role',
  'flush_handlers',
]);
/** Ansible does not look at the `when` of these. */
const UNCONDITIONAL: ReadonlySet<MetaAction> = new Set(['noop', 'reset_connection', 'refresh_inventory']);

async function steer(action: MetaAction, frame: Frame, task: Task, host: HostRun): Promise<void> {
  const { batch } = frame;
  const { run } = batch;
  switch (action) {
    case 'end_host':
      host.state = 'ended';
      break;
    case 'end_role':
      if (!task.role || frame.flushing) throw new TowlineError("'end_role' only works among a role's tasks");
      host.leavingRole = true;
      break;
    case 'end_batch':
    case 'end_play':
      batch.stopped = action === 'end_play' ? 'play' : 'batch';
      break;
    case 'clear_facts':
      for (const { name } of batch.hosts) run.scopes.state(name).clearFacts();
      break;
    case 'clear_host_errors':
      for (const name of batch.all) run.lost.delete(name);
      for (const each of batch.hosts.filter(({ refused }) => !refused)) {
        // A host that is in an `always` goes on; one that has left the play is back for the next.
        if (each.state !== 'running') each.state = 'ended';
        each.fallen = false;
        each.pardons++;
      }
      break;
    case 'refresh_inventory':
      if (!run.stage.refreshInventory) throw new Unsupported('The inventory is fixed when a project is published');
      run.scopes.inventory = await run.stage.refreshInventory();
      for (const edit of run.inventoryEdits) edit(run.scopes.inventory);
      for (const each of batch.hosts) if (!run.scopes.inventory.match(each.name).length) each.state = 'ended';
      break;
    case 'reset_connection':
      // What runs as another user is started again, and so gets the groups that the user has now.
      await run.modules.close();
      break;
    case 'flush_handlers':
      if (frame.flushing) throw new TowlineError('flush_handlers cannot be used as a handler');
      break;
    case 'noop':
      break;
  }
}

/** A meta task is in no count of the recap, and an error in one ends the run. */
export async function runMeta(frame: Frame, task: Task, hosts: readonly HostRun[]): Promise<void> {
  const { batch } = frame;
  const flushing: HostRun[] = [];
  try {
    for (const host of hosts) {
      const evaluation = Evaluation.of(batch.run.scopes, task, host.name);
      const label = labelOf(batch, task, evaluation);
      const action = readAction(task, evaluation);
      batch.run.emit({ type: 'task', task: label });
      const unmet = UNCONDITIONAL.has(action) ? undefined : evaluation.unmet();
      if (unmet) {
        const assignment = { batch, task, label, host: host.name };
        batch.run.emit({
          type: 'result',
          looped: false,
          ...outcomeOf(assignment, skippedBy(unmet), evaluation, process.uptime()),
        });
      } else await steer(action, frame, task, host);
      if (!unmet && action === 'flush_handlers') flushing.push(host);
      if (!PER_HOST.has(action)) break;
    }
  } catch (error) {
    throw placed(error, task.at);
  }
  if (flushing.length > 0) await flushHandlers(frame, flushing);
}
