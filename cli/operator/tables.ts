import { type Command, Option } from 'commander';
import { stringify } from 'csv-stringify/sync';
import { Config } from '#shared/config/config.ts';
import type { Recap } from '#shared/events/events.ts';
import { TowlineError } from '#shared/source/error.ts';
import { parseDuration } from '#shared/text/duration.ts';
import { printable } from '#shared/text/printable.ts';
import { printableJson } from '../output/json.ts';
import { writeOutput } from '../output/streams.ts';
import { type Colour, Terminal } from '../output/terminal.ts';

export interface FormatFlags {
  readonly json?: boolean;
  readonly csv?: boolean;
}

export function addFormatOptions(command: Command): Command {
  return command.option('--json', 'as JSON').addOption(new Option('--csv', 'as CSV').conflicts('json'));
}

type Cell = string | number | null | undefined;

export interface Column<Item> {
  readonly title: string;
  cell(item: Item): Cell;
  /** What a person is shown instead. */
  shown?(item: Item): Cell;
  colour?(item: Item): Colour | undefined;
}

export const terminal: Terminal = new Terminal(new Config({ ANSIBLE_NOCOLOR: Boolean(process.env.NO_COLOR) }));

export const STATUS_COLOURS: Readonly<Record<string, Colour>> = {
  converged: 'green',
  ok: 'green',
  complete: 'green',
  changed: 'yellow',
  drifted: 'yellow',
  failed: 'red',
  silent: 'red',
  halted: 'red',
  refused: 'red',
  waiting: 'cyan',
  paused: 'cyan',
  skipped: 'cyan',
  held: 'cyan',
};

/** Commander's parser for a duration, which gives seconds. */
export function duration(text: string): number {
  const seconds = parseDuration(text);
  if (seconds === undefined) throw new TowlineError(`'${text}' is not a duration such as 30m, 2h or 1d`);
  return seconds;
}

/** Commander's parser for a count. */
export function positive(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new TowlineError(`'${text}' is not a whole number above 0`);
  return Number(text);
}

export function recapColumns<Item extends { recap: Recap | null }>(): Column<Item>[] {
  return (['ok', 'changed', 'failed'] as const).map((title) => ({ title, cell: ({ recap }) => recap?.[title] }));
}

export function statusColumn<Item extends { status: string }>(): Column<Item> {
  return { title: 'status', cell: ({ status }) => status, colour: ({ status }) => STATUS_COLOURS[status] };
}

export function printJson(value: unknown): void {
  writeOutput(`${printableJson(JSON.stringify(value, null, 2))}\n`);
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s*[\t\r\n]\s*/g, ' ');
}

function printTable<Item>(items: readonly Item[], columns: readonly Column<Item>[]): void {
  const rows = items.map((item) => columns.map(({ cell, shown = cell }) => oneLine(String(shown(item) ?? '-'))));
  const titles = columns.map(({ title }) => title.toUpperCase().replaceAll('_', ' '));
  const widths = titles.map((title, index) =>
    rows.reduce((widest, row) => Math.max(widest, row[index]?.length ?? 0), title.length),
  );
  const line = (cells: string[], item?: Item): string =>
    cells
      .map(
        (text, index) =>
          terminal.paint(text, item && columns[index]?.colour?.(item)) + ' '.repeat((widths[index] ?? 0) - text.length),
      )
      .join('  ')
      .trimEnd();
  terminal.write([line(titles), ...rows.map((row, index) => line(row, items[index]))].join('\n'));
}

/** As a table, CSV or JSON. `none` stands for an empty table. */
export function printList<Item>(
  items: readonly Item[],
  columns: readonly Column<Item>[],
  { json, csv }: FormatFlags,
  none: string,
): void {
  if (json) printJson(items);
  else if (csv) {
    const rows = [columns.map(({ title }) => title), ...items.map((item) => columns.map(({ cell }) => cell(item)))];
    writeOutput(stringify(rows, { escape_formulas: true, cast: { string: printable } }));
  } else if (items.length > 0) printTable(items, columns);
  else terminal.line(none);
}

const SHOWN_HOSTS = 10;

export function someHosts(hosts: readonly string[]): string {
  return (
    hosts.slice(0, SHOWN_HOSTS).join(', ') +
    (hosts.length > SHOWN_HOSTS ? ` and ${hosts.length - SHOWN_HOSTS} more` : '')
  );
}

/** A unified diff, or any other text, under the line that it belongs to. */
export function printIndented(text: string, colour?: Colour): void {
  const marks: Record<string, Colour> = { '+': 'green', '-': 'red', '@': 'cyan' };
  for (const line of text.trimEnd().split('\n')) terminal.line(`    ${line}`, colour ?? marks[line.charAt(0)]);
}
