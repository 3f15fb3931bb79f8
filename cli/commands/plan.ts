import { Command } from 'commander';
import { PLAN_SECTIONS } from '#server/queries/wording.ts';
import type { PlanEntry, PlanView } from '#server/routes/shapes.ts';
import { counted } from '#shared/text/counted.ts';
import { connect } from '../operator/connection.ts';
import { addProjectOptions, type ProjectFlags, sendProject, whileLoading } from '../operator/project.ts';
import { FILTER_HELP } from '../operator/steering.ts';
import { duration, printIndented, printJson, someHosts, terminal } from '../operator/tables.ts';
import { UNWELL, until } from '../operator/watching.ts';
import { showProgress } from '../output/progress.ts';
import type { Colour } from '../output/terminal.ts';
import { printWarning } from '../workspace.ts';

interface Flags extends ProjectFlags {
  readonly limit?: string;
  readonly timeout?: number;
  readonly json?: boolean;
}

const COLOURS: Partial<Record<PlanEntry['kind'], Colour>> = {
  change: 'yellow',
  handler: 'yellow',
  secret: 'purple',
  failure: 'red',
};

function printPlan({ revision, entries, answered }: PlanView): void {
  const hostsWith = (...kinds: PlanEntry['kind'][]): number =>
    new Set(entries.flatMap(({ kind, hosts }) => (kinds.includes(kind) ? hosts : []))).size;
  for (const [section, title] of PLAN_SECTIONS) {
    const colour = COLOURS[section] ?? 'cyan';
    const found = entries.filter(({ kind }) => kind === section);
    if (found.length > 0) terminal.banner(title);
    for (const { name, at, detail, hosts } of found) {
      terminal.line(`${name}${at ? ` (${at})` : ''}: ${someHosts(hosts)}`, colour);
      if (detail) printIndented(detail, section === 'change' ? undefined : colour);
    }
  }
  const outcome = `${hostsWith('change', 'handler')} would change and ${hostsWith('failure')} would fail`;
  const others = hostsWith('unchanged') > 0 ? ` Nothing is new for ${counted(hostsWith('unchanged'), 'host')}.` : '';
  terminal.line(`\nRevision ${revision}: of ${counted(answered, 'host')} that tried it, ${outcome}.${others}`);
}

async function plan(target: string, flags: Flags): Promise<void> {
  const server = await connect();
  const { snapshot } = await sendProject(server, target, flags);
  let view = await whileLoading(() =>
    server.send<PlanView>('POST', '/plans', { snapshot, filter: flags.limit, seconds: flags.timeout }),
  );
  for (const warning of view.warnings) printWarning(warning);
  await until(async () => {
    view = await server.get<PlanView>(`/plans/${view.id}`);
    showProgress(`${view.answered} of ${counted(view.asked, 'host')} answered`);
    return view.finished;
  });
  (flags.json ? printJson : printPlan)(view);
  const isUntried = view.asked > 0 && view.answered === 0;
  if (isUntried || view.entries.some(({ kind }) => kind === 'failure')) process.exitCode = UNWELL;
}

export default addProjectOptions(new Command('plan'))
  .description('Have the hosts try an unpublished project in check mode, and show what a publish would change.')
  .argument('[dir]', "the project's folder", '.')
  .option('-l, --limit <filter>', FILTER_HELP)
  .option('--timeout <duration>', 'how long hosts have to answer (default: 2m; at most 1h)', duration)
  .option('--json', 'as JSON')
  .addHelpText('after', '\nExample:\n  towline plan --limit web')
  .action(plan);
