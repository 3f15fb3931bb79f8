import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

let collect: NodeJS.GCFunction | undefined;

/** Makes V8 collect now. A `minor` collection takes only what is young, and about a millisecond. */
export function collectGarbage(type: 'minor' | 'major'): void {
  if (!collect) {
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('gc') as NodeJS.GCFunction;
    // A code cache holds for one set of flags only.
    setFlagsFromString('--no-expose-gc');
  }
  collect({ type });
}

const SWEEP_BYTES = 2 ** 21;
let unswept = 0;

/** For each piece of a large file that passes through. V8 would let over 100 MB of such buffers pile up before it freed any. */
export function sweepAfter(bytes: number): void {
  unswept += bytes;
  if (unswept < SWEEP_BYTES) return;
  unswept = 0;
  collectGarbage('minor');
}
