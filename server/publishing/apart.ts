import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { cacheFolder } from '#shared/folders.ts';
import { frame, Unframer } from '#shared/frame.ts';
import { processCommand } from '#shared/program.ts';
import { TOO_LONG, TowlineError } from '#shared/source/error.ts';
import type { Position } from '#shared/source/position.ts';
import { type FromApart, faultOf, resultOf, SOCKET } from './frames.ts';
import { MAX_MINUTES } from './inside.ts';

interface Limits {
  /** How long one file, task or template may take. */
  readonly stepSeconds: number;
  readonly megabytes: number;
}

export const STEP_SECONDS = 20;
const LIMITS: Limits = { stepSeconds: STEP_SECONDS, megabytes: 2048 };
/** Native code takes no notice of an interrupt. */
const GRACE_SECONDS = 5;
/** V8's usual stack ends after some 460 of a playbook's 600 levels. This is under half of the 8 MiB that Linux gives. */
const STACK_KILOBYTES = 3900;
/** V8 aborts or traps when its heap is full, and the kernel kills when the machine's memory is. */
const OUT_OF_MEMORY = /^SIG(ABRT|TRAP|KILL)$/;

interface Running {
  readonly child: ChildProcess;
  readonly socket: Duplex;
  readonly messages: AsyncGenerator<FromApart>;
  /** What it wrote to standard error, once it has ended. */
  readonly ended: Promise<string>;
}

async function* messagesOf(socket: Duplex): AsyncGenerator<FromApart> {
  const unframer = new Unframer();
  for await (const piece of socket) yield* unframer.take(piece) as Iterable<FromApart>;
}

function limitPassed(why: string | undefined, limits: Limits, at: Position | undefined): TowlineError | undefined {
  if (why === 'late') return new TowlineError(`The project takes more than ${MAX_MINUTES} minutes to load`);
  if (why === 'memory') return new TowlineError(`The project takes more than ${limits.megabytes} MB of memory to load`);
  if (why === 'deep') return new TowlineError('the variables or templates here are nested too deeply', { at });
  if (why === 'long') return new TowlineError(TOO_LONG, { at });
  if (why !== 'stalled') return undefined;
  const hint = 'Is there a template, a regular expression or an import that never ends?';
  return new TowlineError(`this takes more than ${limits.stepSeconds} seconds to load`, { at, hint });
}

/**
 * Opens projects in a process of its own, within limits of time and memory. A thread would not do: one large
 * allocation past its heap's limit aborts the whole process.
 */
export class Apart {
  private readonly services: Readonly<Record<string, (...args: never[]) => Promise<unknown>>>;
  private readonly limits: Limits;
  private running: Running | undefined;

  /** The process calls `services` for all that it reads and stores. */
  constructor(services: Readonly<Record<string, (...args: never[]) => Promise<unknown>>>, limits: Limits = LIMITS) {
    this.services = services;
    this.limits = limits;
  }

  /** One job at a time. A project that passes a limit gives a TowlineError. */
  async run(name: string, ...args: unknown[]): Promise<unknown> {
    this.running ??= this.start();
    const { child, socket, messages, ended } = this.running;
    const { stepSeconds } = this.limits;
    const send = (message: FromApart): void => {
      for (const part of frame(message)) socket.write(part);
    };
    let stalled = false;
    const next = async (): Promise<FromApart | undefined> => {
      // Ticks are counted, so that a pause of this process itself is not held against the other.
      let seconds = 0;
      const watch = setInterval(() => {
        if (++seconds === stepSeconds) stalled = child.kill('SIGINT');
        if (seconds === stepSeconds + GRACE_SECONDS) child.kill('SIGKILL');
      }, 1000);
      const read = await messages.next().catch(() => undefined);
      clearInterval(watch);
      return read?.value;
    };
    send({ name, args });
    for (;;) {
      const message = await next();
      if (message === 'alive') continue;
      if (message && 'name' in message) {
        const service = this.services[message.name] as (...given: unknown[]) => Promise<unknown>;
        send(await service(...message.args).then((result) => ({ result }), faultOf));
        continue;
      }
      if (message && !('stopped' in message)) return resultOf(message);
      const output = await ended;
      const wasAborted = !child.killed && OUT_OF_MEMORY.test(child.signalCode ?? '');
      const why = stalled ? 'stalled' : wasAborted ? 'memory' : message?.stopped;
      throw (
        limitPassed(why, this.limits, message?.at) ??
        new Error(`The process that loads projects has ended: ${output || child.signalCode}`)
      );
    }
  }

  /** The next job starts a new process. */
  async stop(): Promise<void> {
    this.running?.child.kill();
    await this.running?.ended;
  }

  private start(): Running {
    const [node, ...args] = processCommand('evaluator');
    const heap = [`--max-old-space-size=${this.limits.megabytes}`, '--max-semi-space-size=8'];
    const child = spawn(node, [...heap, `--stack-size=${STACK_KILOBYTES}`, ...args], {
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      // Under its unit the server's user has no home to look up. The launcher keeps its code cache in the folder.
      env: { HOME: homedir(), TZ: process.env.TZ, XDG_CACHE_HOME: dirname(cacheFolder()) },
    });
    const socket = (child.stdio[SOCKET] as Duplex).on('error', () => {});
    const ended = Promise.all([text(child.stderr as Duplex), once(child, 'exit')])
      .then(([output]) => output, String)
      .finally(() => {
        this.running = undefined;
      });
    return { child, socket, messages: messagesOf(socket), ended };
  }
}
