import { Command } from 'commander';
import type { HostFacts } from '#server/routes/shapes.ts';
import { connect } from '../operator/connection.ts';
import { FILTER_HELP } from '../operator/steering.ts';
import { addFormatOptions, type Column, type FormatFlags, printList } from '../operator/tables.ts';
import { repeated } from '../vault-keys.ts';

interface Flags extends FormatFlags {
  readonly fact?: readonly string[];
}

const NONE = 'No such host has reported its facts.';

function cellOf(value: unknown): string | number | undefined {
  return typeof value === 'string' || typeof value === 'number' ? value : JSON.stringify(value);
}

async function facts(words: string[], flags: Flags): Promise<void> {
  const names = (flags.fact ?? []).flatMap((list) => list.split(','));
  const hosts = await (await connect()).list<HostFacts>('/facts', { filter: words.join(' '), names: names.join(',') });
  if (flags.json || names.length > 0) {
    const columns = names.map((title): Column<HostFacts> => ({ title, cell: (host) => cellOf(host.facts[title]) }));
    return printList(hosts, [{ title: 'host', cell: ({ host }) => host }, ...columns], flags, NONE);
  }
  const rows = hosts.flatMap(({ host, facts: all }) =>
    Object.entries(all).map(([name, value]) => [host, name, cellOf(value)]),
  );
  printList(
    rows,
    ['host', 'fact', 'value'].map((title, index) => ({ title, cell: (row) => row[index] })),
    flags,
    NONE,
  );
}

export default addFormatOptions(new Command('facts'))
  .description('Show the facts that hosts last reported.')
  .argument('[filter...]', FILTER_HELP)
  .option('-f, --fact <names>', 'only these, one column each', repeated)
  .addHelpText('after', '\nExample:\n  towline facts web -f distribution_version,default_ipv4.address --csv')
  .action(facts);
