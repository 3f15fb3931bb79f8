import { Command } from 'commander';
import { ago, describeRollout, notesOf } from '#server/queries/wording.ts';
import type { HostSummary, Overview } from '#server/routes/shapes.ts';
import { connect } from '../operator/connection.ts';
import { FILTER_HELP } from '../operator/steering.ts';
import {
  addFormatOptions,
  type Column,
  type FormatFlags,
  printList,
  recapColumns,
  STATUS_COLOURS,
  statusColumn,
  terminal,
} from '../operator/tables.ts';
import { UNWELL } from '../operator/watching.ts';

const COLUMNS: readonly Column<HostSummary>[] = [
  { title: 'host', cell: ({ host }) => host },
  statusColumn(),
  { title: 'revision', cell: ({ revision }) => revision },
  { title: 'last_seen', cell: ({ last_seen }) => last_seen, shown: ({ last_seen }) => ago(last_seen) },
  ...recapColumns<HostSummary>(),
  { title: 'notes', cell: notesOf },
];

function printOverview({ rollout, refused, git }: Overview): void {
  terminal.line('');
  if (!rollout) terminal.line("Nothing is published yet. Run 'towline publish DIR'.");
  else
    terminal.line(
      `${describeRollout(rollout)}. Published ${ago(rollout.at)} by ${rollout.by}.`,
      STATUS_COLOURS[rollout.state],
    );
  if (rollout?.overrides.length) terminal.line(`An override is in force: ${rollout.overrides.join(' ')}`, 'purple');
  if (git)
    terminal.line(
      `Following ${git.url} ${git.branch ?? ''}${git.error ? `: ${git.error}` : ''}`,
      git.error ? 'red' : undefined,
    );
  if (refused) terminal.line(`${refused.source} was refused ${ago(refused.at)}:\n${refused.reason}`, 'red');
}

async function status(words: string[], flags: FormatFlags): Promise<void> {
  const [server, filter] = [await connect(), words.join(' ')];
  const hosts = await server.list<HostSummary>('/hosts', { filter });
  const overview = await server.get<Overview>('/fleet');
  printList(
    hosts,
    COLUMNS,
    flags,
    filter ? 'No host matches.' : "There are no hosts yet. Add one with 'towline token HOST'.",
  );
  if (!flags.json && !flags.csv) printOverview(overview);
  const halted = !filter && overview.rollout?.state === 'halted';
  if (halted || hosts.some((host) => host.status === 'failed' || host.status === 'silent')) process.exitCode = UNWELL;
}

export default addFormatOptions(new Command('status'))
  .description(
    "Show each host's state. The exit code is 2 if one of them has failed or is silent, or the roll-out is halted.",
  )
  .argument('[filter...]', FILTER_HELP)
  .addHelpText('after', "\nExample:\n  towline status 'group=web and facts.memtotal_mb<2048'")
  .action(status);
