import { resolve } from 'node:path';
import { Command } from 'commander';
import { openScopes, runPlays } from '#agent/executor/run.ts';
import { readPlay } from '#shared/playbook/load.ts';
import { COMMANDS } from '#shared/playbook/model.ts';
import { parseJson } from '#shared/python/json.ts';
import { TowlineError } from '#shared/source/error.ts';
import { shortName } from '#shared/text/short-name.ts';
import { trust } from '#shared/values/trust.ts';
import { authored, type Raw, type RawDict } from '#shared/values/value.ts';
import { briefOutput } from '../output/brief.ts';
import { addRunOptions, openRun, type RunFlags, runLocked } from '../run-options.ts';

interface AdHocFlags extends RunFlags {
  readonly moduleName?: string;
  readonly args?: string;
  readonly background?: string;
  readonly poll?: string;
  readonly taskTimeout?: string;
  readonly playbookDir?: string;
}

function entry(fields: Readonly<Record<string, Raw | undefined>>): RawDict {
  return new Map(Object.entries(fields).filter((field): field is [string, Raw] => field[1] !== undefined));
}

async function run(pattern: string, flags: AdHocFlags): Promise<void> {
  const request = await openRun(flags, briefOutput, () => ({}));
  const { config } = request;
  const module = flags.moduleName ?? config.text('DEFAULT_MODULE_NAME') ?? 'command';
  const text = flags.args ?? config.text('DEFAULT_MODULE_ARGS') ?? '';
  if (text === '' && COMMANDS.has(shortName(module))) {
    throw new TowlineError(`No argument passed to ${module} module`, { hint: "Give the command with -a 'COMMAND'." });
  }
  const args = /^\s*\{\s*["}]/.test(text) ? trust(parseJson(text)) : authored(text);
  const task = entry({ [module]: args, async: flags.background, poll: flags.poll, timeout: flags.taskTimeout });
  const folder = resolve(flags.playbookDir ?? config.text('PLAYBOOK_DIR') ?? '.');
  const scopes = openScopes(request, folder);
  const play = readPlay(scopes, entry({ hosts: pattern, gather_facts: false, tasks: [task] }), folder, undefined);
  await runLocked(() => runPlays(request, scopes, [play]));
}

export default addRunOptions(new Command('run'))
  .description('Run one module on this machine, as the ansible command does with a local connection.')
  .argument('<pattern>', 'the hosts')
  .option('-m, --module-name <module>', 'the module (default: command)')
  .option('-a, --args <arguments>', 'its arguments, as key=value or JSON')
  .option('-B, --background <seconds>', 'run it in the background, for at most this long')
  .option('-P, --poll <seconds>', 'how often to look at it then')
  .option('--task-timeout <seconds>', 'fail it after this long')
  .option('--playbook-dir <folder>', 'where to find roles, group_vars and host_vars')
  .addHelpText('after', "\nExample:\n  towline run localhost -m setup -a 'filter=ansible_distribution*'")
  .action(run);
