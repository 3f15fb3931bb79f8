import { readSync, writeFileSync } from 'node:fs';
import { frame, Unframer } from '#shared/frame.ts';
import type { Position } from '#shared/source/position.ts';
import { type Answer, type Call, type FromApart, faultOf, resultOf, SOCKET } from './frames.ts';
import { stoppably, whyStopped } from './stoppably.ts';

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

const unframer = new Unframer();
const room = Buffer.allocUnsafe(1 << 18);

/** An Apart sends nothing more until it is answered. */
function receive(): unknown {
  for (;;) {
    const count = readSync(SOCKET, room);
    if (count === 0) process.exit();
    for (const message of unframer.take(Buffer.from(room.subarray(0, count)))) return message;
  }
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
      send({ result: stoppably(work, MAX_MINUTES * 60) });
    } catch (error) {
      const stopped = whyStopped(error);
      send(stopped ? { stopped, at: place } : faultOf(error));
      if (stopped) return;
    }
  }
}
