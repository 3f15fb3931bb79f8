import { Command } from 'commander';
import type { HostSummary } from '#server/routes/shapes.ts';
import { resumeThisHost } from '../local-pause.ts';
import { connect } from '../operator/connection.ts';
import { FILTER_HELP, meansThisHost, steer } from '../operator/steering.ts';
import { someHosts } from '../operator/tables.ts';
import { printWarning } from '../workspace.ts';

async function resume(filter: string[]): Promise<void> {
  if (await meansThisHost(filter)) return resumeThisHost();
  await steer('resume', 'Resumed', filter);
  const still = await (await connect()).list<HostSummary>('/hosts', {
    filter: `(${filter.join(' ')}) and status=paused`,
  });
  if (still.length > 0)
    printWarning(
      `these were paused on the host, and need 'towline resume' there: ${someHosts(still.map(({ host }) => host))}`,
    );
}

export default new Command('resume')
  .description('Let paused hosts run again. On a host, with no filter, it lifts a pause that was made there.')
  .argument('[filter...]', FILTER_HELP)
  .addHelpText('after', '\nExample:\n  towline resume db1')
  .action(resume);
