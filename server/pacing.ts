import { setTimeout as sleep, setImmediate as turn } from 'node:timers/promises';

/** Few enough for one SQL statement's parameters, and for a few milliseconds of work. */
export const SLICE = 250;

/** Works through a long list in slices, and lets requests in between them. */
export async function inSlices<T>(items: readonly T[], work: (slice: T[]) => unknown): Promise<void> {
  for (let start = 0; start < items.length; start += SLICE) {
    if (start > 0) await turn();
    await work(items.slice(start, start + SLICE));
  }
}

const MAX_REST = 500;

/**
 * Lets many callers share runs of a job. Each is answered by a run that began after its call. Runs never overlap, and
 * back to back they leave most of the time to other work.
 */
export function coalesced(job: () => Promise<void>): () => Promise<void> {
  let free: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (next) return next;
    let started = 0;
    next = free.then(() => {
      next = undefined;
      started = performance.now();
      return job();
    });
    const rest = (): Promise<void> => sleep(Math.min(3 * (performance.now() - started), MAX_REST));
    free = next.then(rest, rest);
    return next;
  };
}
