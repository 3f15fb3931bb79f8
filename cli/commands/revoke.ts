import { Command } from 'commander';
import { TowlineError } from '#shared/source/error.ts';
import { connect } from '../operator/connection.ts';
import { FILTER_HELP, steer } from '../operator/steering.ts';
import { terminal } from '../operator/tables.ts';

interface Flags {
  readonly operator?: string;
  readonly joinString?: string;
}

async function revoke(filter: string[], { operator, joinString }: Flags): Promise<void> {
  if ([filter[0], operator, joinString].filter(Boolean).length !== 1)
    throw new TowlineError('Give one of hosts, --operator NAME and --join-string ID');
  if (filter.length > 0) return steer('revoke', 'Revoked', filter);
  await (await connect()).send(
    'DELETE',
    `/${operator ? 'operators' : 'join-strings'}/${encodeURIComponent(operator || String(joinString))}`,
  );
  terminal.line(`Revoked the ${operator ? `operator ${operator}` : `join string ${joinString}`}.`);
}

export default new Command('revoke')
  .description("Withdraw hosts' credentials, an operator's token or a join string. It holds from the next request.")
  .argument('[filter...]', FILTER_HELP)
  .option('--operator <name>', "an operator's token")
  .option('--join-string <id>', "a join string, by the id that 'towline token --list' shows")
  .addHelpText('after', '\nExample:\n  towline revoke web3')
  .action(revoke);
