import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import { replacePrivateFile } from '#shared/private-file.ts';
import { LAUNCHER, processCommand } from '#shared/program.ts';
import { toJson } from '#shared/python/json.ts';
import { dict } from '#shared/values/plain.ts';
import type { Dict } from '#shared/values/value.ts';
import type { Completion, Invocation } from '../module/invocation.ts';
import { jobFolder } from '../module/job-folder.ts';
import { fail } from '../module/module.ts';
import { type Order, orderOf } from './become-calls.ts';
import { portable } from './channel.ts';
import { converge, type Site } from './converge.ts';

export interface Job {
  readonly order: Order;
  readonly file: string;
}

/** The longest that a timer can wait. */
const MOST_MILLISECONDS = 2 ** 31 - 1;

export function storeResult(file: string, result: Dict): void {
  replacePrivateFile(file, toJson(portable(result)));
}

/** Runs the module, and ends it and its children at the `async` limit. */
export async function convergeWithin(invocation: Invocation, site: Site): Promise<Completion> {
  const limit = invocation.background?.limit ?? 0;
  const timeUp = AbortSignal.timeout(Math.min(limit * 1000, MOST_MILLISECONDS));
  const signal = invocation.signal ? AbortSignal.any([invocation.signal, timeUp]) : timeUp;
  const completion = await converge({ ...invocation, signal }, site);
  if (!timeUp.aborted || !completion.result.has('failed')) return completion;
  const msg = `async task did not complete within the requested time - ${limit}s`;
  return { result: dict({ changed: false, failed: true, msg }), diffs: [] };
}

async function launch(invocation: Invocation, { environment }: Site, file: string): Promise<void> {
  const [program, ...args] = processCommand('job');
  const child = spawn(program, args, { detached: true, env: environment, stdio: ['pipe', 'ignore', 'ignore'] });
  await once(child, 'spawn');
  const job: Job = { order: { ...orderOf(invocation), args: portable(invocation.args) as Dict }, file };
  await once(child.stdin.end(serialize(job)), 'close');
  child.unref();
}

/** A task with `async`. One that is polled ends as soon as its module does; with `poll: 0` it is left running. */
export async function runJob(invocation: Invocation, site: Site): Promise<Completion> {
  const folder = await jobFolder(invocation.task, { ...site.environment, ...invocation.environment });
  const id = `j${Math.floor(Math.random() * 1e12)}.${process.pid}`;
  const file = join(folder, id);
  const marks = (finished: boolean): Dict => dict({ ansible_job_id: id, results_file: file, started: true, finished });
  if (invocation.background?.poll) {
    const completion = await convergeWithin(invocation, site);
    return { ...completion, result: new Map([...completion.result, ...marks(true)]) };
  }
  if (!existsSync(LAUNCHER)) fail(`'poll: 0' starts Towline again, and the task's user cannot read ${LAUNCHER}`);
  if (!invocation.check) await invocation.observer.before({ kind: 'run' });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  storeResult(file, marks(false));
  await launch(invocation, site, file);
  site.readings.outdate();
  if (!invocation.check) await invocation.observer.after({ kind: 'run' });
  return { result: marks(false).set('changed', true), diffs: [] };
}
