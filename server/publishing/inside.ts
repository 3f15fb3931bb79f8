import { readSync, writeFileSync } from 'node:fs';
import { deserialize } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { frame, LENGTH_BYTES } from '#shared/frame.ts';
import type { Position } from '#shared/source/position.ts';
import { type Answer, type Call, type FromApart, faultOf, resultOf, SOCKET } from './frames.ts';

export const MAX_MINUTES = 5;
const ALIVE_MS = 200;

/** The process's side of an Apart. */
export interface Inside {
  /** Waits for the answer, since `shared/` reads synchronously. */
  call(name: string, ...args: unknown[]): unknown;
  /** Tells that the work goes on, and where in the project it is. */
  advance(at?: Position): void;
}

function send(message: FromApart): void {
  for (const part of frame(message)) writeFileSync(SOCKET, part);
}

function take(length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  for (let filled = 0; filled < length; ) {
    const count = readSync(SOCKET, bytes, filled, length - filled, null);
    if (count === 0) process.exit();
    filled += count;
  }
  return bytes;
}

function receive(): unknown {
  return deserialize(take(take(LENGTH_BYTES).readUInt32BE()));
}

function whyStopped(error: unknown): 'interrupted' | 'late' | 'deep' | undefined {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ERR_SCRIPT_EXECUTION_INTERRUPTED') return 'interrupted';
  if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return 'late';
  return error instanceof RangeError && message.includes('call stack') ? 'deep' : undefined;
}

/** Does the jobs that an Apart asks for, one after the other, until that has gone. */
export function serveJobs(jobs: Readonly<Record<string, (inside: Inside, ...args: never[]) => unknown>>): void {
  let [place, told]: [Position | undefined, number] = [undefined, 0];
  const inside: Inside = {
    call(name, ...args) {
      send({ name, args });
      return resultOf(receive() as Answer);
    },
    advance(at) {
      place = at ?? place;
      if (performance.now() - told < ALIVE_MS) return;
      told = performance.now();
      send('alive');
    },
  };
  for (;;) {
    const { name, args } = receive() as Call;
    const work = (): unknown => jobs[name]?.(inside, ...(args as never[]));
    place = undefined;
    try {
      // Only `vm` can stop code that never yields, a regular expression included.
      send({
        result: runInNewContext(
          'work()',
          { work },
          { breakOnSigint: true, timeout: MAX_MINUTES * 60_000, displayErrors: false },
        ),
      });
    } catch (error) {
      const stopped = whyStopped(error);
      send(stopped ? { stopped, at: place } : faultOf(error));
      if (stopped) return;
    }
  }
}
