import { printable } from '#shared/text/printable.ts';
import { writeNotice } from './streams.ts';

/** Work that is over sooner prints nothing into a pipe, and longer work at most one line in this time. */
const PLAIN_EVERY_MS = 3000;

let current = '';
let printed = '';
let quietSince: number | undefined;
let timer: NodeJS.Timeout | undefined;

function printPlain(): void {
  quietSince ??= Date.now();
  if (current === '' || current === printed || Math.abs(Date.now() - quietSince) < PLAIN_EVERY_MS) return;
  [printed, quietSince] = [current, Date.now()];
  writeNotice(`${current}\n`);
}

/**
 * Tells on standard error what is going on: on a terminal in one line that each call replaces, and elsewhere in plain
 * lines. Empty text says that nothing is.
 */
export function showProgress(text: string): void {
  const before = current;
  current = printable(text.replace(/\s+/g, ' '));
  if (process.stderr.isTTY) {
    const line = current.slice(0, (process.stderr.columns || 80) - 1);
    // Wrapping is off meanwhile, since some characters are two columns wide.
    if (current !== before) writeNotice(`\r\x1b[K\x1b[?7l${line}\x1b[?7h`);
    return;
  }
  // Work that never waits lets no timer fire, so each call looks too.
  printPlain();
  if (!timer) timer = setInterval(printPlain, PLAIN_EVERY_MS / 6).unref();
}

/** Writes a line to standard error without running into the progress line. */
export function interject(line: string): void {
  const shown = current;
  if (shown) showProgress('');
  writeNotice(line);
  if (shown) showProgress(shown);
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
