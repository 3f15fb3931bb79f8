const FIRST_MS = 1000;
const LONGEST_MS = 60_000;
/** A mistaken Retry-After must not silence a host for good. */
const LONGEST_ASKED_MS = 3_600_000;

/**
 * How long to wait after `failures` failures in a row. Half of it is random, so that a fleet that lost its server at one
 * moment does not come back at one moment. It is never less than the server asked for.
 */
export function backoff(failures: number, askedMs = 0, random: () => number = Math.random): number {
  const ceiling = Math.min(FIRST_MS * 2 ** (failures - 1), LONGEST_MS);
  const asked = Math.min(askedMs, LONGEST_ASKED_MS);
  const least = Math.max(ceiling / 2, asked);
  return least + (random() * Math.max(ceiling, asked)) / 2;
}

/** Retry-After is seconds or a date (RFC 9110). A date is set against the answer's own, as our clock may be wrong. */
export function retryAfterMs(retryAfter: string | undefined, date: string | undefined): number {
  if (retryAfter === undefined) return 0;
  if (/^\d+$/.test(retryAfter)) return Number(retryAfter) * 1000;
  return Math.max(0, Date.parse(retryAfter) - (Date.parse(date ?? '') || Date.now())) || 0;
}
