import { writeSync } from 'node:fs';
import type { Command } from 'commander';
import { printable } from '#shared/text/printable.ts';

/** Writes at once, without `process.stdout`, whose streams take milliseconds to load. Gives what stopped it, if anything. */
function writeWhole(descriptor: number, content: string | Buffer): NodeJS.ErrnoException | undefined {
  for (let rest = content; rest.length > 0;) {
    try {
      const count: number = writeSync(descriptor, rest as string);
      if (count === Buffer.byteLength(rest)) break;
      rest = (typeof rest === 'string' ? Buffer.from(rest) : rest).subarray(count);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return error as NodeJS.ErrnoException;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
  return undefined;
}

/** To standard error. If that fails there is nowhere left to say so. */
export function writeNotice(text: string): void {
  writeWhole(2, text);
}

let lost = false;

/** To standard output. No fault stops a run half-way; but one other than a reader that has gone, as `head` does, fails it. */
export function writeOutput(content: string | Buffer): void {
  const fault = writeWhole(1, content);
  if (!fault || fault.code === 'EPIPE' || lost) return;
  lost = true;
  writeNotice(`[ERROR]: The output could not be written: ${fault.message}\n`);
  process.once('exit', () => {
    process.exitCode ||= 1;
  });
}

/** Sends commander's help and errors the same way. Its errors quote what was typed. */
export function useStreams(command: Command): Command {
  for (const each of command.commands) useStreams(each);
  return command.configureOutput({ writeOut: writeOutput, writeErr: (text) => writeNotice(printable(text)) });
}
