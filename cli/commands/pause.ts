import { Command } from 'commander';
import { addPauseOptions, type PauseFlags, pauseThisHost } from '../local-pause.ts';
import { FILTER_HELP, meansThisHost, steer } from '../operator/steering.ts';
import { duration } from '../operator/tables.ts';

async function pause(filter: string[], flags: PauseFlags): Promise<void> {
  if (await meansThisHost(filter)) return pauseThisHost(flags);
  return steer('pause', 'Paused', filter, {
    reason: flags.reason,
    seconds: flags.for === undefined ? null : duration(flags.for),
  });
}

export default addPauseOptions(new Command('pause'))
  .description('Stop hosts from running. On a host, with no filter, it pauses that host.')
  .argument('[filter...]', FILTER_HELP)
  .addHelpText('after', "\nExample:\n  towline pause db1 --reason 'moving the data' --for 2h")
  .action(pause);
