import { TowlineError } from '#shared/source/error.ts';

/** Lines of a piped standard input, kept between questions because one read may bring several. */
let piped: AsyncIterator<string> | undefined;

async function pipedLine(): Promise<string | undefined> {
  const { createInterface } = await import('node:readline');
  piped ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  process.stdin.ref?.();
  const { value } = await piped.next();
  process.stdin.unref?.();
  return value;
}

async function typedLine(question: string, hidden: boolean): Promise<string | undefined> {
  const { createInterface } = await import('node:readline');
  // With no output, readline still edits the line but echoes nothing.
  const reader = createInterface({
    input: process.stdin,
    ...(hidden ? {} : { output: process.stderr }),
    terminal: true,
  });
  if (hidden) process.stderr.write(question);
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
export async function ask(question: string, { hidden = false }: { hidden?: boolean } = {}): Promise<string> {
  const terminal = process.stdin.isTTY;
  if (!terminal) process.stderr.write(question);
  const answer = await (terminal ? typedLine(question, hidden) : pipedLine());
  if (hidden || !terminal) process.stderr.write('\n');
  if (answer === undefined)
    throw new TowlineError(`the input ended with no answer to '${question.replace(/[:\s]+$/, '')}'`);
  return answer;
}
