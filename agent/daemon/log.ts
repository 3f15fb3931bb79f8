import { writeSync } from 'node:fs';
import { type Logger, pino } from 'pino';
import { messageOf, TowlineError } from '#shared/source/error.ts';
import { printable } from '#shared/text/printable.ts';

/** syslog's priorities by pino's level. The journal reads one from the start of each line (sd-daemon(3)). */
const PRIORITIES: Readonly<Record<number, number>> = { 10: 7, 20: 7, 30: 6, 40: 4, 50: 3, 60: 2 };

export type LogFormat = 'text' | 'json' | 'journal';

let format: LogFormat = 'text';

/** Sentences for the journal and for people; JSON for a daemon whose output some other program collects. */
export function chooseLogFormat(chosen: LogFormat | undefined, unwatched: LogFormat): void {
  const inJournal = process.env.JOURNAL_STREAM !== undefined && process.env.INVOCATION_ID !== undefined;
  format = chosen ?? (process.stdout.isTTY ? 'text' : inJournal ? 'journal' : unwatched);
}

/** An error in one line, with what to do about it. */
export function explain(error: unknown): string {
  return error instanceof TowlineError && error.hint ? `${error.message}. ${error.hint}` : messageOf(error);
}

function write(record: string): void {
  const { level, msg } = JSON.parse(record) as { level: number; msg: string };
  const prefix = format === 'journal' ? `<${PRIORITIES[level]}>` : '';
  const lines = printable(msg)
    .split('\n')
    .map((line) => `${prefix}${line}\n`);
  try {
    writeSync(format === 'text' && level >= 40 ? 2 : 1, format === 'json' ? record : lines.join(''));
  } catch {
    // A log that nobody reads any more must not end the agent.
  }
}

export const log: Logger = pino({ base: { name: 'towline-agent' } }, { write });
