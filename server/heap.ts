import { readdirSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import { setFlagsFromString } from 'node:v8';

/** A poll lasts long enough to be moved to V8's old heap, and dies there. Each flag stands with its default. */
const FLAGS = [
  // Left to itself, that heap grows to four times what is alive before it is collected.
  ['--heap-growing-percent=40', '--heap-growing-percent=0'],
  // Having seen polls survive, V8 would make every request there, and so keep each report's body too.
  ['--no-allocation-site-pretenuring', '--allocation-site-pretenuring'],
] as const;

/** Gives the way back, since a code cache holds for one set of flags only. */
export function keepHeapSmall(): () => void {
  for (const [flag] of FLAGS) setFlagsFromString(flag);
  return () => {
    for (const [, usual] of FLAGS) setFlagsFromString(usual);
  };
}

const COLLECTOR_NICENESS = 10;

/**
 * V8 marks the heap on four threads at once, which on two cores would hold up every request for a quarter of a second.
 * So the threads that are there give way to the main one, which is why this comes before libuv starts its own.
 * Only Linux has a priority for each thread.
 */
export function collectInSpareTime(): void {
  try {
    for (const thread of readdirSync('/proc/self/task').map(Number))
      if (thread !== process.pid) setPriority(thread, Math.min(19, getPriority() + COLLECTOR_NICENESS));
  } catch {
    // Where the system does not allow it, the slowest answers are slower, and no more.
  }
}
