import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const QUIET_MS = 1000;

/** The resident agent only waits. Optimising compilers and a growing nursery would cost it 20 MB, and gain nothing. */
const FLAGS = [
  '--no-opt',
  '--no-sparkplug',
  '--no-maglev',
  '--no-wasm-tier-up',
  '--no-wasm-dynamic-tiering',
  '--semi-space-growth-factor=1',
  '--optimize-for-size',
  '--expose-gc',
];

let timer: NodeJS.Timeout | undefined;

/** To be called before the rest of the daemon is loaded. */
export function beThrifty(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
  timer = setTimeout(runInNewContext('gc'), QUIET_MS).unref();
}

/** V8 collects when memory is asked for, so a process that falls idle keeps its garbage. */
export function collectWhenQuiet(): void {
  timer?.refresh();
}
