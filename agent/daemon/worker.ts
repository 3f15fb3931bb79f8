import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { uptime } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { processCommand } from '#shared/program.ts';
import type { Progress } from '#shared/wire/report.ts';
import { closeRun, failedRun, type Running, storedRunning } from './closing.ts';
import { fixedEnvironment } from './environment.ts';
import { isSystemAgent } from './folder.ts';
import { recordStart } from './history.ts';
import type { Job, Letter, WorkerMessage } from './job.ts';
import { log } from './log.ts';
import { familyOf, isAlive, isAncestor, pidOf, processName, signal } from './processes.ts';

const GRACE_MS = 10_000;

/** In a scope of its own, neither the run nor what it starts ends with the agent's unit. */
function scopePrefix(): string[] {
  if (!isSystemAgent() || !existsSync('/run/systemd/system')) return [];
  return [
    'systemd-run',
    '--scope',
    '--quiet',
    '--collect',
    `--unit=towline-run-${randomUUID()}`,
    '--description=Towline run',
    '--',
  ];
}

/** Ends a worker and the commands that it is waiting for. Daemons that earlier tasks started are no longer its family. */
async function terminate(worker: string): Promise<void> {
  const family = isAlive(worker) ? familyOf(pidOf(worker)) : [];
  for (const name of family) signal(pidOf(name), 'SIGTERM');
  for (let waited = 0; waited < GRACE_MS && family.some(isAlive); waited += 50) await sleep(50);
  for (const name of family.filter(isAlive)) signal(pidOf(name), 'SIGKILL');
}

/** Reports for a worker that could not. */
function closeFor({ job }: Running, why: string): Letter {
  const letter = failedRun(job, why);
  recordStart(job);
  closeRun(job, letter, true);
  return letter;
}

/** A process for one run. It can be started before it is known what it will run, or whether. */
export class Worker {
  private readonly child: ChildProcess;
  private readonly scoped: boolean;
  private readonly ended: Promise<string>;
  /** Whether it came as far as to load its code. */
  readonly started: Promise<boolean>;
  private busy = false;

  constructor(prefix: readonly string[] = scopePrefix()) {
    const [program = '', ...args] = [...prefix, ...processCommand('worker')];
    this.scoped = prefix.length > 0;
    this.child = spawn(program, args, {
      env: fixedEnvironment(),
      cwd: '/',
      detached: true,
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.ended = new Promise((resolve) => {
      this.child.on('error', (error) => resolve(`could not start: ${error.message}`));
      this.child.on('close', (code, name) => resolve(name ? `was killed by ${name}` : `ended with exit code ${code}`));
    });
    this.started = Promise.race([
      new Promise<boolean>((resolve) => this.child.once('message', () => resolve(true))),
      this.ended.then(() => false),
    ]);
  }

  /** Ends it if it was given nothing to do. */
  dismiss(): void {
    if (!this.busy) this.child.kill();
  }

  async run(job: Job, onProgress: (progress: Progress) => void): Promise<Letter | undefined> {
    const worker = (this.child.pid && processName(this.child.pid)) || '';
    const running = { worker, job, deadline: uptime() + job.timeoutSeconds };
    storedRunning.write(running);
    this.busy = true;
    const done = new Promise<Letter>((resolve) => {
      this.child.on('message', (message: WorkerMessage) => {
        if ('progress' in message) onProgress(message.progress);
        else if ('done' in message) resolve(message.done);
      });
    });
    this.child.send?.(job, () => {});
    let stopping: Promise<void> | undefined;
    const stop = (): void => {
      stopping ??= terminate(worker);
    };
    const interrupt = (): void => void terminate(worker).then(() => process.exit(130));
    const timer = setTimeout(stop, job.timeoutSeconds * 1000);
    process.on('SIGINT', interrupt);
    const result = await Promise.race([done, this.ended]);
    process.off('SIGINT', interrupt);
    clearTimeout(timer);
    await stopping;
    if (typeof result !== 'string') return result;
    if (this.scoped && !(await this.started) && this.child.signalCode === null) {
      log.warn('systemd could not make a scope, so this run shares the fate of the agent');
      return new Worker([]).run(job, onProgress);
    }
    const why = stopping ? `The run timed out after ${job.timeoutSeconds} s` : `The run ${result}`;
    // A worker that got as far as to queue its report has only failed to say so.
    return storedRunning.read() && closeFor(running, why);
  }
}

/** Whether this process is a task of a run, such as a `towline agent once` in a playbook. */
export function insideRun(): boolean {
  const worker = storedRunning.read()?.worker;
  return worker !== undefined && isAlive(worker) && isAncestor(worker);
}

/** Sees out the run of an agent that was stopped or killed. Gives a report if the worker ended without making one. */
export async function awaitAbandonedRun(): Promise<Letter | undefined> {
  const running = storedRunning.read();
  if (!running) return undefined;
  if (isAlive(running.worker)) log.info('Waiting for the run that was under way when the agent started');
  while (isAlive(running.worker) && uptime() < running.deadline) await sleep(100);
  await terminate(running.worker);
  return storedRunning.read() && closeFor(running, 'The run was cut short by a kill or a reboot');
}
