/**
 * `JSON.stringify`, for data that may hold a very long text. On its fast path V8 aborts the process at a text that takes
 * 256 MiB, and it leaves that path when it is given an indent.
 */
export function longJson(value: unknown): string {
  return JSON.stringify(value, null, 0);
}
