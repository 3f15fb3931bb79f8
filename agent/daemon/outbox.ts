import type { Letter } from './job.ts';
import { documentsIn, Stored } from './state.ts';

const MOST_LETTERS = 1000;
const MOST_KILOBYTES = 64 * 1024;

/** A name is its place in the queue, which no clock affects; its size in kB; whether the run was uneventful; and its id. */
const NAME = /^(\d+)-(\d+)-(quiet|notable)[\w.-]*\.json$/;

function stored(name: string, quiet = true): Stored<Letter> {
  return new Stored(`outbox/${name}`, quiet ? 'casual' : 'kept');
}

export function queuedNames(): string[] {
  return documentsIn('outbox').filter((name) => NAME.test(name));
}

/** Past its bounds the queue drops the oldest runs in which nothing happened, and only then the oldest of the others. */
function trim(names: string[]): void {
  const kilobytes = (name: string): number => Number(NAME.exec(name)?.[2]);
  const isQuiet = (name: string): boolean => NAME.exec(name)?.[3] === 'quiet';
  let total = names.reduce((sum, name) => sum + kilobytes(name), 0);
  let count = names.length;
  const older = names.slice(0, -1);
  for (const name of [...older.filter((each) => isQuiet(each)), ...older.filter((each) => !isQuiet(each))]) {
    if (count <= MOST_LETTERS && total <= MOST_KILOBYTES) return;
    stored(name).remove();
    count -= 1;
    total -= kilobytes(name);
  }
}

export function enqueue(letter: Letter): void {
  const names = queuedNames();
  const place = String(Number.parseInt(names.at(-1) ?? '0', 10) + 1).padStart(12, '0');
  const quiet = 'report' in letter && letter.report.outcome === 'converged' && letter.report.recap.changed === 0;
  const name = `${place}-${Math.ceil(JSON.stringify(letter).length / 1024)}-${quiet ? 'quiet' : 'notable'}.${'report' in letter ? letter.report.id : letter.plan.plan}.json`;
  stored(name, quiet).write(letter);
  trim([...names, name]);
}

/** Oldest first. A letter is deleted once `send` has returned, so one may be sent twice; its id makes that harmless. */
export async function drainOutbox(send: (letter: Letter) => Promise<void>): Promise<void> {
  for (const name of queuedNames()) {
    const letter = stored(name).read();
    if (letter) await send(letter);
    stored(name).remove();
  }
}

export function clearOutbox(): void {
  for (const name of queuedNames()) stored(name).remove();
}
