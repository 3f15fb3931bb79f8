import { setFlagsFromString } from 'node:v8';
import { collectGarbage } from '#shared/garbage.ts';

const QUIET_MS = 1000;

/** undici parses HTTP in WebAssembly, which V8 would spend 100 ms optimising. */
const WASM_TIERING = ['wasm-tier-up', 'wasm-dynamic-tiering'];

/** The resident agent only waits. Optimising compilers and a growing nursery would cost it 20 MB, and gain nothing. */
const FLAGS = [
  '--no-opt',
  '--no-sparkplug',
  '--no-maglev',
  ...WASM_TIERING.map((flag) => `--no-${flag}`),
  '--semi-space-growth-factor=1',
  '--optimize-for-size',
];

let timer: NodeJS.Timeout | undefined;

/** To be called before the rest of the daemon is loaded. */
export function beThrifty(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
  timer = setTimeout(() => collectGarbage('major'), QUIET_MS).unref();
}

/** V8 collects when memory is asked for, so a process that falls idle keeps its garbage. */
export function collectWhenQuiet(): void {
  timer?.refresh();
}

/** For a short-lived process's first request. The flags go back afterwards, since a code cache holds for one set only. */
export async function withoutTiering<T>(firstRequest: () => Promise<T>): Promise<T> {
  for (const flag of WASM_TIERING) setFlagsFromString(`--no-${flag}`);
  try {
    return await firstRequest();
  } finally {
    for (const flag of WASM_TIERING) setFlagsFromString(`--${flag}`);
  }
}
