import { Command } from 'commander';
import { ago } from '#server/queries/wording.ts';
import type { RolloutView } from '#server/routes/shapes.ts';
import { connect } from '../operator/connection.ts';
import {
  addFormatOptions,
  type Column,
  type FormatFlags,
  printList,
  STATUS_COLOURS,
  terminal,
} from '../operator/tables.ts';
import { addWaitOptions, type WaitFlags, waits, watchRollout } from '../operator/watching.ts';

interface Flags extends WaitFlags, FormatFlags {
  readonly list?: boolean;
}

const LISTED = 50;

const COLUMNS: readonly Column<RolloutView>[] = [
  { title: 'revision', cell: ({ revision }) => revision },
  { title: 'state', cell: ({ state }) => state, colour: ({ state }) => STATUS_COLOURS[state] },
  { title: 'when', cell: ({ at }) => at, shown: ({ at }) => ago(at) },
  { title: 'by', cell: ({ by }) => by },
  {
    title: 'source',
    cell: ({ kind, source, overrides }) => [...(kind === 'rollback' ? [kind] : []), source, ...overrides].join(' '),
  },
  { title: 'reason', cell: ({ reason }) => reason?.split('\n', 1)[0] ?? '' },
];

async function rollback(revision: string | undefined, flags: Flags): Promise<void> {
  const server = await connect();
  if (flags.list)
    return printList(
      await server.list<RolloutView>('/rollouts', {}, LISTED),
      COLUMNS,
      flags,
      'Nothing has been published.',
    );
  const rollout = await server.send<RolloutView>('POST', '/rollback', { revision });
  terminal.line(`Rolling back to revision ${rollout.revision}.`);
  if (waits(flags)) await watchRollout(server, rollout);
}

export default addFormatOptions(addWaitOptions(new Command('rollback')))
  .description(
    'Return every host to an earlier revision at once. Hosts run it again; what it does not manage stays as it is.',
  )
  .argument('[revision]', 'its id, or the start of it (default: the last other one that reached the whole fleet)')
  .option('--list', 'list what was published, refused and rolled back')
  .addHelpText('after', '\nExample:\n  towline rollback 3f9a')
  .action(rollback);
