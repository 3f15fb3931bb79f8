import { printable } from '#shared/text/printable.ts';

/** Work that is over sooner prints nothing into a pipe, and longer work at most one line in this time. */
const PLAIN_EVERY_MS = 3000;

let current = '';
let printed = '';
let timer: NodeJS.Timeout | undefined;

function printPlain(): void {
  if (current === '' || current === printed) return;
  printed = current;
  process.stderr.write(`${current}\n`);
}

/**
 * Tells on standard error what is going on: on a terminal in one line that each call replaces, and elsewhere in plain
 * lines. Empty text says that nothing is.
 */
export function showProgress(text: string): void {
  current = printable(text.replace(/\s+/g, ' '));
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${current.slice(0, (process.stderr.columns || 80) - 1)}`);
  else if (!timer) timer = setInterval(printPlain, PLAIN_EVERY_MS).unref();
}

/** Shows the text, or whatever `work` replaces it with, until `work` ends. */
export async function withProgress<T>(text: string, work: () => Promise<T>): Promise<T> {
  showProgress(text);
  try {
    return await work();
  } finally {
    showProgress('');
  }
}
