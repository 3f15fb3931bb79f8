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
