import { runInNewContext } from 'node:vm';
import { isTooLong } from '#shared/source/error.ts';
import type { Stop } from './frames.ts';

/** Throws when the time is up, or at SIGINT. Only `vm` can stop code that never yields, a regular expression included. */
export function stoppably<T>(work: () => T, seconds: number): T {
  return runInNewContext('work()', { work }, { breakOnSigint: true, timeout: seconds * 1000, displayErrors: false });
}

export function whyStopped(error: unknown): Stop | undefined {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ERR_SCRIPT_EXECUTION_INTERRUPTED') return 'interrupted';
  if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return 'late';
  if (isTooLong(error)) return 'long';
  return error instanceof RangeError && message.includes('call stack') ? 'deep' : undefined;
}
