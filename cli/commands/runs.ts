import { Command } from 'commander';
import { ago } from '#server/queries/wording.ts';
import type { RunDetail, RunSummary } from '#server/routes/shapes.ts';
import type { TaskReport } from '#shared/wire/report.ts';
import { connect } from '../operator/connection.ts';
import { FILTER_HELP } from '../operator/steering.ts';
import {
  addFormatOptions,
  type Column,
  type FormatFlags,
  oneLine,
  positive,
  printIndented,
  printJson,
  printList,
  recapColumns,
  STATUS_COLOURS,
  statusColumn,
  terminal,
} from '../operator/tables.ts';

interface Flags extends FormatFlags {
  readonly id?: number;
  readonly status?: string;
  readonly count: number;
}

const RUN_COLUMNS: readonly Column<RunSummary>[] = [
  { title: 'id', cell: ({ id }) => id },
  { title: 'host', cell: ({ host }) => host },
  statusColumn(),
  { title: 'revision', cell: ({ revision }) => revision },
  { title: 'trigger', cell: ({ trigger }) => trigger },
  { title: 'started', cell: ({ started_at }) => started_at, shown: ({ started_at }) => ago(started_at) },
  { title: 'seconds', cell: ({ milliseconds }) => milliseconds / 1000 },
  ...recapColumns<RunSummary>(),
];

const TASK_COLUMNS = (
  ['play', 'name', 'action', 'file', 'line', 'status', 'milliseconds', 'diff', 'error', 'note'] as const
).map((title): Column<TaskReport> => ({ title, cell: (task) => task[title] }));

function printRun(run: RunDetail): void {
  printList([run], RUN_COLUMNS, {}, '');
  let play: string | undefined;
  for (const task of run.tasks) {
    if (task.play !== play) terminal.banner(oneLine(`PLAY [${task.play}]`));
    play = task.play;
    const marks = (['handler', 'drift', 'flapping', 'ignored', 'bridged'] as const).filter((mark) => task[mark]);
    const about = [task.file && `${task.file}:${task.line}`, `${Math.round(task.milliseconds)} ms`, ...marks]
      .filter(Boolean)
      .join(', ');
    terminal.line(oneLine(`${task.status.padEnd(8)} ${task.name} (${about})`), STATUS_COLOURS[task.status]);
    for (const [text, colour] of [
      [task.note, 'cyan'],
      [task.diff],
      [task.error, 'red'],
      [task.output, 'grey'],
    ] as const)
      if (text) printIndented(text, colour);
  }
  const notes = {
    Error: run.error ? [run.error] : [],
    'Waiting for': run.waiting_for,
    'Put back': run.restored,
    'Handler still owed': run.pending_handlers,
    Warning: run.warnings,
  };
  for (const [title, lines] of Object.entries(notes)) for (const line of lines) terminal.line(`${title}: ${line}`);
}

async function runs(words: string[], flags: Flags): Promise<void> {
  const server = await connect();
  if (flags.id === undefined) {
    const found = await server.list<RunSummary>(
      '/runs',
      { filter: words.join(' '), status: flags.status },
      flags.count,
    );
    return printList(found, RUN_COLUMNS, flags, 'There are no such runs.');
  }
  const run = await server.get<RunDetail>(`/runs/${flags.id}`);
  if (flags.csv) printList(run.tasks, TASK_COLUMNS, flags, '');
  else (flags.json ? printJson : printRun)(run);
}

export default addFormatOptions(new Command('runs'))
  .description('List runs, newest first, or show one with its tasks and diffs.')
  .argument('[filter...]', FILTER_HELP)
  .option('--status <status>', 'only runs that were converged, changed, drifted, failed or waiting')
  .option('-n, --count <count>', 'how many', positive, 25)
  .option('--id <id>', 'show this run', positive)
  .addHelpText('after', '\nExamples:\n  towline runs web --status failed\n  towline runs --id 42')
  .action(runs);
