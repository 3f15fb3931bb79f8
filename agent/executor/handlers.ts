import type { TaskLabel } from '#shared/events/events.ts';
import { listenersOf, suggestTopic } from '#shared/playbook/handlers.ts';
import type { Task } from '#shared/playbook/model.ts';
import { TowlineError } from '#shared/source/error.ts';
import { type Frame, type HostRun, isRunning } from './state.ts';
import { runStep } from './steps.ts';

function makeDue({ batch }: Frame, host: HostRun, topic: string): void {
  for (const handler of listenersOf(batch.run.scopes, batch.play, topic)) {
    host.due.getOrInsert(handler, new Set()).add(topic);
  }
}

/** `fresh` topics come from this run. One that an earlier run left may have lost its handlers since. */
export function notify(
  frame: Frame,
  host: HostRun,
  task: TaskLabel | undefined,
  topics: readonly string[],
  fresh: boolean,
): void {
  if (topics.length === 0) return;
  const { run, play, index } = frame.batch;
  const known = topics.filter((topic) => {
    if (host.topics.has(topic) || listenersOf(run.scopes, play, topic).length > 0) return true;
    run.safeguards?.handled(index, topic);
    if (!fresh) return false;
    const message = `The requested handler '${topic}' was not found in either the main handlers list nor in the listening handlers list`;
    if (run.scopes.config.flag('ERROR_ON_MISSING_HANDLER'))
      throw new TowlineError(message, { at: task?.at, hint: suggestTopic(run.scopes, play, topic) });
    run.emit({ type: 'warning', message, at: task?.at });
    return false;
  });
  for (const topic of known) {
    if (frame.flushing) makeDue(frame, host, topic);
    else host.topics.add(topic);
  }
  if (task && known.length > 0) run.emit({ type: 'notified', host: host.name, task, topics: known });
}

/** After a handler has failed: has the files that notified it put back, and runs its handlers on the old content. */
async function restore(frame: Frame, host: HostRun, topics: readonly string[]): Promise<void> {
  const { run, play, index } = frame.batch;
  const restored = (await run.safeguards?.restore(index, topics)) ?? [];
  const again = new Set(restored.flatMap((topic) => listenersOf(run.scopes, play, topic)));
  if (again.size === 0) return;
  host.state = 'running';
  host.restoring = true;
  // What was due before stays owed. What these handlers notify follows them, as a reload follows a test of its file.
  const owed = new Map(host.due);
  host.due.clear();
  const handled = new Set(restored);
  for (const handler of play.handlers.flat()) {
    if (!(again.has(handler) || host.due.has(handler)) || !isRunning(host)) continue;
    for (const topic of host.due.get(handler) ?? []) handled.add(topic);
    host.due.delete(handler);
    await runStep(frame, handler, [host]);
  }
  for (const topics of host.due.values()) for (const topic of topics) handled.delete(topic);
  if (isRunning(host)) for (const topic of handled) run.safeguards?.handled(index, topic);
  for (const [handler, topics] of owed) host.due.set(handler, topics);
  host.restoring = false;
  host.state = 'failed';
}

async function runHandler(frame: Frame, handler: Task, hosts: readonly HostRun[]): Promise<void> {
  const { run, index } = frame.batch;
  const called = hosts.map((host) => [host, [...(host.due.get(handler) ?? [])]] as const);
  for (const host of hosts) host.due.delete(handler);
  await runStep(frame, handler, hosts);
  for (const [host, topics] of called) {
    if (host.state === 'failed' && !frame.rescued) await restore(frame, host, topics);
    if (host.state === 'failed' || host.state === 'unreachable') for (const topic of topics) host.spoilt.add(topic);
    const waiting = (topic: string): boolean => [...host.due.values()].some((each) => each.has(topic));
    for (const topic of topics) if (!host.spoilt.has(topic) && !waiting(topic)) run.safeguards?.handled(index, topic);
  }
}

/** Runs the notified handlers once each, in the order in which they were defined. */
export async function flushHandlers(outer: Frame, hosts: readonly HostRun[]): Promise<void> {
  const frame = { ...outer, flushing: true };
  for (const host of hosts) {
    for (const topic of host.topics) {
      host.spoilt.delete(topic);
      makeDue(frame, host, topic);
    }
    host.topics.clear();
  }
  const handlers = hosts.some(({ due }) => due.size > 0) ? frame.batch.play.handlers.flat() : [];
  for (const [i, handler] of handlers.entries()) {
    const due = hosts.filter((host) => isRunning(host) && i >= host.nextHandler && host.due.has(handler));
    for (const host of due) host.nextHandler = i + 1;
    if (due.length > 0 && !frame.batch.stopped) await runHandler(frame, handler, due);
  }
  for (const host of hosts.filter(isRunning)) host.nextHandler = 0;
}
