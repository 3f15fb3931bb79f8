import { Command } from 'commander';
import { openScopes, type RunRequest, runPlaybooks } from '#agent/executor/run.ts';
import { loadPlaybook } from '#shared/playbook/load.ts';
import { printable } from '#shared/text/printable.ts';
import { consoleOutput } from '../output/console.ts';
import { type ListOptions, listPlay } from '../output/listing.ts';
import { writeOutput } from '../output/streams.ts';
import { addRunOptions, openRun, type RunFlags, runLocked } from '../run-options.ts';
import { repeated } from '../vault-keys.ts';

interface ApplyFlags extends RunFlags, ListOptions {
  readonly tags?: readonly string[];
  readonly skipTags?: readonly string[];
  readonly startAtTask?: string;
  readonly step?: boolean;
  readonly syntaxCheck?: boolean;
}

function tagNames(given: readonly string[] | undefined, configured: readonly string[]): string[] {
  const names = [...configured, ...(given ?? [])].flatMap((list) => list.split(',')).map((name) => name.trim());
  return [...new Set(names)];
}

function inspect(request: RunRequest, playbooks: readonly string[], flags: ApplyFlags): void {
  const scopes = openScopes(request, request.root);
  for (const name of playbooks) {
    const plays = loadPlaybook(scopes, name, request.root);
    const lists = flags.syntaxCheck ? [] : plays.flatMap((play, i) => listPlay(scopes, play, i + 1, flags));
    writeOutput(printable(['', `playbook: ${name}`, ...lists, ''].join('\n')));
  }
}

async function apply(playbooks: string[], flags: ApplyFlags): Promise<void> {
  const request = await openRun(flags, consoleOutput, (config) => {
    const tags = tagNames(flags.tags, config.list('TAGS_RUN'));
    return {
      // To list the tags, Ansible looks at the tasks that are tagged `never` too.
      tags: tags.length > 0 ? tags : flags.listTags ? ['all', 'never'] : ['all'],
      skipTags: tagNames(flags.skipTags, config.list('TAGS_SKIP')),
      startAtTask: flags.startAtTask,
      step: flags.step,
      terse: !flags.json && config.number('DEFAULT_VERBOSITY') + flags.verbose === 0,
    };
  });
  if (flags.syntaxCheck || flags.listHosts || flags.listTasks || flags.listTags) inspect(request, playbooks, flags);
  else await runLocked(() => runPlaybooks(request, playbooks));
}

export default addRunOptions(new Command('apply'))
  .description('Run playbooks on this machine, as ansible-playbook does with a local connection.')
  .argument('<playbook...>')
  .option('-t, --tags <tags>', 'only the tasks with these tags', repeated)
  .option('--skip-tags <tags>', 'not the tasks with these tags', repeated)
  .option('--start-at-task <name>', 'start at the first task with this name')
  .option('--step', 'ask before each task')
  .option('--force-handlers', 'run notified handlers even after a failure')
  .option('--syntax-check', 'only load the playbooks')
  .option('--list-hosts', 'only list the hosts of each play')
  .option('--list-tasks', 'only list the tasks')
  .option('--list-tags', 'only list the tags')
  .addHelpText('after', '\nExample:\n  towline apply -i inventory.ini --as web1 --check --diff site.yml')
  .action(apply);
