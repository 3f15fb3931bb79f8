import { Command } from 'commander';
import type { Asked } from '#server/routes/hosts.ts';
import { TowlineError } from '#shared/source/error.ts';
import { counted } from '#shared/text/counted.ts';
import { connect } from '../operator/connection.ts';
import { FILTER_HELP } from '../operator/steering.ts';
import { someHosts, terminal } from '../operator/tables.ts';
import { addWaitOptions, type WaitFlags, waits, watchConverge } from '../operator/watching.ts';
import { printWarning } from '../workspace.ts';

async function converge(words: string[], flags: WaitFlags): Promise<void> {
  const server = await connect();
  const { id, hosts, skipped } = await server.send<Asked>('POST', '/converges', { filter: words.join(' ') });
  if (skipped.length > 0)
    printWarning(`these cannot run now: ${someHosts(skipped.map(({ host, status }) => `${host} (${status})`))}`);
  if (hosts.length === 0) throw new TowlineError('No host was asked to run');
  terminal.line(`Asked ${counted(hosts.length, 'host')} to run: ${someHosts(hosts)}`);
  if (waits(flags)) await watchConverge(server, id, hosts.length);
}

export default addWaitOptions(new Command('converge'))
  .description('Make hosts run now, including the tasks that a scheduled run holds back.')
  .argument('<filter...>', FILTER_HELP)
  .addHelpText('after', "\nExample:\n  towline converge 'web:!web3'")
  .action(converge);
