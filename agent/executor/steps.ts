import { type Block, builtinName, type Role, type Step, type Task } from '#shared/playbook/model.ts';
import { isSelected, tagsOf } from '#shared/playbook/tags.ts';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { sourceOf } from '#shared/values/value.ts';
import { titleOf } from './label.ts';
import { runMeta } from './meta.ts';
import { type Frame, type HostRun, isRunning, type Run } from './state.ts';
import { runTask } from './task.ts';

/** Runs `work` on some hosts, those that have failed among them, which stay failed afterwards. */
export async function evenIfFailed(hosts: readonly HostRun[], work: () => Promise<void>): Promise<void> {
  const failed = hosts.filter(({ state }) => state === 'failed').map((host) => [host, host.pardons] as const);
  for (const [host] of failed) host.state = 'running';
  await work();
  for (const [host, pardons] of failed) if (host.state === 'running' && host.pardons === pardons) host.state = 'failed';
}

async function runBlock(frame: Frame, block: Block, hosts: readonly HostRun[]): Promise<void> {
  const rescues = block.rescue.length > 0;
  await runSteps(rescues ? { ...frame, rescued: true } : frame, block.steps, hosts);
  const failed = rescues ? hosts.filter(({ state, refused }) => state === 'failed' && !refused) : [];
  for (const host of failed) host.state = 'running';
  if (failed.length > 0) await runSteps(frame, block.rescue, failed);
  if (block.always.length > 0) await evenIfFailed(hosts, () => runSteps(frame, block.always, hosts));
}

async function runRole(frame: Frame, role: Role, hosts: readonly HostRun[]): Promise<void> {
  await runSteps(frame, role.dependencies, hosts);
  const due = hosts.filter((host) => isRunning(host) && (role.allowDuplicates || !host.rolesDone.has(role.identity)));
  await runSteps(frame, role.steps, due);
  for (const host of due) {
    host.leavingRole = false;
    if (isRunning(host) && host.rolesBegun.has(role.identity)) host.rolesDone.add(role.identity);
  }
}

function hasStarted(run: Run, task: Task): boolean {
  const { awaitedTask } = run;
  if (awaitedTask === undefined || builtinName(task.action) === 'gather_facts') return true;
  const name = sourceOf(task.keywords.get('name')) ?? '';
  const names = [name, titleOf(task, name)];
  if (names.some((each) => each === awaitedTask || fnmatch(each, awaitedTask))) run.awaitedTask = undefined;
  return run.awaitedTask === undefined;
}

export async function runStep(frame: Frame, step: Step, hosts: readonly HostRun[]): Promise<void> {
  if (step.kind === 'block') return runBlock(frame, step, hosts);
  if (step.kind === 'role') return runRole(frame, step, hosts);
  const { run } = frame.batch;
  if (!step.handler && !(isSelected(tagsOf(run.scopes, step), run.options) && hasStarted(run, step))) return;
  return builtinName(step.action) === 'meta' ? runMeta(frame, step, hosts) : runTask(frame, step, hosts);
}

/** Takes hosts through steps together, as Ansible's linear strategy does. A host that fails drops out. */
export async function runSteps(frame: Frame, steps: readonly Step[], hosts: readonly HostRun[]): Promise<void> {
  for (const step of steps) {
    const running = hosts.filter(isRunning);
    if (running.length === 0 || frame.batch.stopped) return;
    await runStep(frame, step, running);
  }
}
