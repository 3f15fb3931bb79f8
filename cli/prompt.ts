import { openSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import { TowlineError } from '#shared/source/error.ts';
import { printable } from '#shared/text/printable.ts';
import { writeNotice } from './output/streams.ts';

const MOST_PIPED_BYTES = 2 ** 20;

/** Lines of a piped standard input, kept between questions because one read may bring several. */
let piped: AsyncIterator<string> | undefined;

async function pipedLine(): Promise<string | undefined> {
  const { stdin } = process;
  if (!piped) {
    const { createInterface } = await import('node:readline');
    piped = createInterface({ input: stdin })[Symbol.asyncIterator]();
    let bytes = 0;
    stdin.on('data', ({ length }) => {
      bytes += length;
      if (bytes > MOST_PIPED_BYTES) stdin.destroy(new TowlineError('The answers are longer than the limit of 1 MiB'));
    });
  }
  stdin.ref?.();
  const { value } = await piped.next();
  stdin.unref?.();
  // The read that passed the limit may also have ended the line.
  if (stdin.errored) throw stdin.errored;
  return value;
}

/** Where the user types. Once standard input has been read as data, that is the terminal itself, if there is one. */
function keyboard(): NodeJS.ReadStream | undefined {
  if (piped || !process.stdin.readableEnded) return process.stdin.isTTY ? process.stdin : undefined;
  try {
    return new ReadStream(openSync('/dev/tty', 'r'));
  } catch {
    throw new TowlineError('Standard input holds the data, and there is no terminal to ask on', {
      hint: 'Give the password with --vault-password-file.',
    });
  }
}

async function typedLine(input: NodeJS.ReadStream, question: string, hidden: boolean): Promise<string | undefined> {
  const { createInterface } = await import('node:readline');
  // With no output, readline still edits the line but echoes nothing.
  const reader = createInterface({ input, ...(hidden ? {} : { output: process.stderr }), terminal: true });
  if (hidden) writeNotice(question);
  return new Promise((resolve) => {
    reader.once('close', () => resolve(undefined));
    reader.once('SIGINT', () => {
      reader.close();
      process.kill(process.pid, 'SIGINT');
    });
    reader.question(question, (answer) => {
      resolve(answer);
      reader.close();
    });
  });
}

/** Asks on standard error, and reads one line from the terminal or from piped input. */
export async function ask(text: string, { hidden = false }: { hidden?: boolean } = {}): Promise<string> {
  const [terminal, question] = [keyboard(), printable(text)];
  if (!terminal) writeNotice(question);
  const answer = await (terminal ? typedLine(terminal, question, hidden) : pipedLine());
  if (terminal !== process.stdin) terminal?.destroy();
  if (hidden || !terminal) writeNotice('\n');
  if (answer === undefined)
    throw new TowlineError(`the input ended with no answer to '${question.replace(/[:\s]+$/, '')}'`);
  return answer;
}
