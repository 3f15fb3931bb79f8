import { setFlagsFromString } from 'node:v8';

const GROWTH_PERCENT = 40;

/**
 * A poll lasts long enough to be moved to V8's old heap, and dies there. Left to itself, V8 lets that heap grow to four
 * times what is alive before it collects. Gives the way back, since a code cache holds for one set of flags only.
 */
export function keepHeapSmall(): () => void {
  setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
  return () => setFlagsFromString('--heap-growing-percent=0');
}
