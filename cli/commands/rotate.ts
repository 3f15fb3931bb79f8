import { Command } from 'commander';
import { connect } from '../operator/connection.ts';
import { FILTER_HELP, steer } from '../operator/steering.ts';
import { terminal } from '../operator/tables.ts';

async function rotate(filter: string[], { keys }: { keys?: boolean }): Promise<void> {
  if (filter.length > 0 || !keys) await steer('rotate', 'Asked for new credentials of', filter);
  if (!keys) return;
  const { serial } = await (await connect()).send<{ serial: number }>('POST', '/keys/rotate');
  terminal.line(
    `The server has new keys (generation ${serial}), and hosts follow by themselves. Older backups lack them: make a new one.`,
  );
}

export default new Command('rotate')
  .description("Replace hosts' credentials, or the server's own keys.")
  .argument('[filter...]', FILTER_HELP)
  .option('--keys', "replace the server's signing key and CA")
  .addHelpText('after', '\nExamples:\n  towline rotate all\n  towline rotate --keys')
  .action(rotate);
