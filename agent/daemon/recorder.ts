import { NO_RECAP, type Outcome, type Recap, type RunEvent } from '#shared/events/events.ts';
import { redact } from '#shared/events/redact.ts';
import { unifiedLines } from '#shared/events/unified.ts';
import { str } from '#shared/python/repr.ts';
import { shortPath, withPlace } from '#shared/source/explanation.ts';
import { counted } from '#shared/text/counted.ts';
import { cut, MOST_TEXT } from '#shared/text/cut.ts';
import { longJson } from '#shared/text/long-json.ts';
import type { Dict } from '#shared/values/value.ts';
import { MAX_REPORT_BYTES } from '#shared/wire/protocol.ts';
import type { Progress, TaskReport } from '#shared/wire/report.ts';

/** Of each of a failed command's two streams, so that both fit in one text. */
const MOST_PRINTED = 32_000;
const MOST_WARNINGS = 100;
const MOST_LAST_WORDS = 200;
/** Exports and names need room too. */
const MOST_TASK_BYTES = MAX_REPORT_BYTES / 2;

/** Only the last lines are searched for secrets. They are taken whole, since half of a secret would not be known. */
function lastPart(text: string, hide: (text: string) => string): string {
  const from = text.length > MOST_TEXT ? text.lastIndexOf('\n', text.length - MOST_TEXT) + 1 : 0;
  const end = hide(text.slice(from));
  return from > 0 || end.length > MOST_PRINTED ? `[The start is left out]\n${end.slice(-MOST_PRINTED)}` : end;
}

function joined(parts: readonly (string | undefined)[]): string | undefined {
  return cut(parts.filter(Boolean).join('\n')) || undefined;
}

/** A play on `localhost` runs under that name, and counts for this host too. */
function sum(recaps: Iterable<Recap>): Recap {
  const total = { ...NO_RECAP };
  for (const recap of recaps) for (const key of Object.keys(total) as (keyof Recap)[]) total[key] += recap[key];
  return total;
}

/** Lists and alerts show only an error's first line, so that gets a failed command's exit code and last words. */
function withLastWords(error: string, code: bigint, printed: string): string {
  const lines = printed.split(/[\r\n]/).map((line) => line.trim());
  const words = lines.filter(Boolean).slice(-3).join(' | ');
  const end = words.length > MOST_LAST_WORDS ? `...${words.slice(-MOST_LAST_WORDS)}` : words;
  const last = lines.findLast(Boolean) ?? '';
  return error.replace(/.*/, (first) => `${first} (exit code ${code})${first.includes(last) ? '' : `: ${end}`}`);
}

function wordsOf(outcome: Outcome, hide: (text: string) => string): Pick<TaskReport, 'error' | 'output'> {
  const { status, shown, result } = outcome;
  const error = outcome.error && hide(outcome.error);
  if (status === 'failed') {
    const [stdout = '', stderr = ''] = ['stdout', 'stderr'].map((key) => lastPart(str(result.get(key) ?? ''), hide));
    const code = result.get('rc');
    const told = error && typeof code === 'bigint' ? withLastWords(error, code, stderr.trim() || stdout) : error;
    return { error: told, output: joined([stdout, stderr]) };
  }
  if (!shown || status === 'skipped') return { error };
  const rest = (): Dict => new Map([...result].filter(([key]) => key !== 'changed' && key !== 'failed'));
  return { error, output: hide(str(result.get('msg') ?? rest())) };
}

function hasText({ status, shown, error, diffs }: Outcome): boolean {
  return Boolean(error) || (status !== 'skipped' && (shown === true || diffs.length > 0));
}

/** Drops the uneventful tasks, then long texts, then the earliest tasks, until the server will take the report. */
export function fitted(tasks: TaskReport[], mostBytes: number = MOST_TASK_BYTES): TaskReport[] {
  const fits = (list: TaskReport[]): boolean => Buffer.byteLength(JSON.stringify(list)) <= mostBytes;
  if (fits(tasks)) return tasks;
  let rest = tasks.filter(({ status }) => status !== 'ok' && status !== 'skipped');
  if (fits(rest)) return rest;
  const short = (text: string | undefined): string | undefined => text && cut(text, 1000);
  rest = rest.map((task) => ({
    ...task,
    diff: short(task.diff),
    output: short(task.output),
    error: short(task.error),
  }));
  while (!fits(rest)) rest = rest.slice(Math.ceil(rest.length / 2));
  return rest;
}

/** Turns a run's events into the tasks of its report. */
export class Recorder {
  readonly tasks: { readonly id: string; readonly report: TaskReport }[] = [];
  readonly warnings: Set<string> = new Set();
  /** Counted as the run goes, for one that ends before its recap. */
  recap: Recap = { ...NO_RECAP };
  /** The task under way. */
  current = '';
  root = '/';
  /** Takes the host's secrets out of a text, wherever the task came by them. */
  hide: (text: string) => string = String;
  private play = '';
  private items: Pick<TaskReport, 'diff' | 'error' | 'output' | 'note'>[] = [];
  private itemLength = 0;
  private itemsLeftOut = 0;

  progress(run: string): Progress {
    return {
      run,
      task: this.current.slice(0, 1000),
      done: this.tasks.length,
      changed: this.recap.changed,
      failed: this.recap.failed,
    };
  }

  warn(message: string): void {
    if (this.warnings.size < MOST_WARNINGS) this.warnings.add(cut(this.hide(message), 2000));
  }

  hear(unredacted: RunEvent): void {
    const event = redact(unredacted, 'record');
    if (event.type === 'play') this.play = cut(event.name, 1000);
    else if (event.type === 'task') this.current = event.task.name;
    else if (event.type === 'warning') this.warn(withPlace(event.message, event.at, this.root));
    else if (event.type === 'recap') this.recap = sum(event.hosts.values());
    else if (event.type === 'item' || event.type === 'result') {
      const hidden = (unredacted as Outcome).diffs.length > event.diffs.length;
      // A failure is worth telling even after the text of thousands of items.
      const isFull = event.type === 'item' && this.itemLength > (event.status === 'failed' ? 2 : 1) * MOST_TEXT;
      if (isFull) this.itemsLeftOut += Number(hasText(event));
      else if (event.type === 'item' || !event.looped || this.items.length === 0) this.note(event, hidden);
      if (event.type === 'result') this.finish(event);
    }
  }

  private note(outcome: Outcome, hidden: boolean): void {
    const changed = outcome.result.get('changed') === true;
    const diff = changed ? outcome.diffs.map((each) => this.hide(unifiedLines(each).join('\n'))).join('\n') : undefined;
    const note = changed && hidden ? 'The diff is left out, since it could hold a secret' : undefined;
    const item = { diff, note, ...wordsOf(outcome, this.hide) };
    if (!(diff || note || item.error || item.output)) return;
    this.items.push(item);
    // As JSON it counts for a little more, so short items are left out whole before their joined text has to be cut.
    this.itemLength += longJson(item).length;
  }

  private finish({ task, status, result, held, ignored, bridged, milliseconds, error }: Outcome): void {
    const { items, itemsLeftOut, recap } = this;
    const leftOut = itemsLeftOut > 0 ? `The text of ${counted(itemsLeftOut, 'later item')} is left out` : undefined;
    const report: TaskReport = {
      name: cut(task.name, 1000),
      action: task.action,
      play: this.play,
      file: task.at && shortPath(task.at.file, this.root),
      line: task.at?.line,
      handler: task.handler || undefined,
      bridged: bridged || undefined,
      status: held !== undefined && status === 'skipped' ? 'held' : status,
      milliseconds: Math.round(milliseconds),
      diff: joined(items.map((item) => item.diff)),
      error: joined(items.map((item) => item.error)) ?? joined([error && this.hide(error)]),
      output: joined(items.map((item) => item.output)),
      ignored: ignored || undefined,
      note: held ?? joined([items.find((item) => item.note)?.note, leftOut]),
    };
    // Check mode skips what it cannot predict, and says so; a false `when` gives its condition instead.
    if (status === 'skipped' && held === undefined && /check mode/i.test(str(result.get('msg') ?? '')))
      report.unpredicted = true;
    this.tasks.push({ id: task.id, report });
    this.items = [];
    this.itemLength = 0;
    this.itemsLeftOut = 0;
    if (ignored) recap.ignored++;
    recap[ignored || status === 'changed' ? 'ok' : status]++;
    if (status === 'changed') recap.changed++;
  }
}
