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
