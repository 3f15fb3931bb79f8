import { endedLines } from '#shared/text/lines.ts';
import type { Host } from '../host/host.ts';

/*
 * A file is edited as a string with one character for each byte, so whatever is not touched is written back as it
 * was, in any encoding. An argument goes through `asBytes` before it is compared with such a string or put into it.
 */

export function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function asText(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}

/** Nothing if the file is not there. */
export function readLines(host: Host, path: string): string[] | undefined {
  const bytes = host.read(path);
  return bytes && endedLines(bytes.toString('latin1'));
}

/** A file's last line may lack its end, and needs one before another follows. */
export function ended(line: string): string {
  return line.endsWith('\n') ? line : `${line}\n`;
}

export function joinLines(lines: readonly string[]): Buffer {
  return Buffer.from(lines.join(''), 'latin1');
}
