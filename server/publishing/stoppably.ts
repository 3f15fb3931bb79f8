import { runInNewContext } from 'node:vm';

/** Throws when the time is up, or at SIGINT. Only `vm` can stop code that never yields, a regular expression included. */
export function stoppably<T>(work: () => T, seconds: number): T {
  return runInNewContext('work()', { work }, { breakOnSigint: true, timeout: seconds * 1000, displayErrors: false });
}

export function whyStopped(error: unknown): 'interrupted' | 'late' | 'deep' | undefined {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === 'ERR_SCRIPT_EXECUTION_INTERRUPTED') return 'interrupted';
  if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return 'late';
  return error instanceof RangeError && message.includes('call stack') ? 'deep' : undefined;
}
