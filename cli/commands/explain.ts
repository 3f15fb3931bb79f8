import { dirname, resolve } from 'node:path';
import { Command } from 'commander';
import { diskFiles } from '#agent/project/disk-files.ts';
import { localOutside } from '#agent/project/local-outside.ts';
import { STEP_SECONDS } from '#server/publishing/apart.ts';
import { defaultsOf } from '#server/publishing/collect.ts';
import { REQUIREMENT_FILES } from '#server/publishing/dependencies.ts';
import { stoppably, whyStopped } from '#server/publishing/stoppably.ts';
import type { Revision } from '#server/scope/seam.ts';
import { loadPlaybook } from '#shared/playbook/load.ts';
import { loadSettings } from '#shared/settings/load.ts';
import { TowlineError } from '#shared/source/error.ts';
import { printable } from '#shared/text/printable.ts';
import { DEFAULT_OPTIONS, Scopes } from '#shared/variables/scopes.ts';
import { checkHost } from '../operator/known-host.ts';
import { addProjectOptions, type ProjectFlags, rehearse, withRevision } from '../operator/project.ts';
import { writeOutput } from '../output/streams.ts';
import { explainVariable } from '../output/variable.ts';
import { addVaultOptions } from '../vault-keys.ts';
import { openConfig, openWorkspace, printWarning, type Workspace } from '../workspace.ts';

interface ExplainFlags extends ProjectFlags {
  readonly showSecrets?: boolean;
}

/** To explain is to look: a `password` lookup makes no file, and a `pipe` runs nothing. */
const outside = {
  ...localOutside,
  pipe: (): never => refuse('pipe'),
  url: (): never => refuse('url'),
  passwordFile: (): never => refuse('password'),
};

function refuse(lookup: string): never {
  throw new TowlineError(`it needs lookup('${lookup}')`);
}

async function explainShare(host: string, flags: ExplainFlags): Promise<void> {
  writeOutput(`${printable(await rehearse('.', flags, printWarning, 'explain', host))}\n`);
}

function inTime(work: () => string): string {
  try {
    return stoppably(work, STEP_SECONDS);
  } catch (error) {
    const why = whyStopped(error);
    if (why === 'interrupted') process.kill(process.pid, 'SIGINT');
    if (why !== 'late') throw error;
    throw new TowlineError(`This variable takes more than ${STEP_SECONDS} seconds to work out`);
  }
}

function printVariable(
  opened: Workspace | Revision,
  playbooks: readonly string[],
  question: { root: string; host: string; name: string; showSecrets: boolean },
): void {
  checkHost(opened.inventory, question.host);
  const folder = dirname(resolve(question.root, playbooks[0] ?? 'site.yml'));
  const scopes = new Scopes({ ...opened, outside, options: DEFAULT_OPTIONS, warn: printWarning }, folder);
  const text = inTime(() => {
    const plays = playbooks.flatMap((playbook) => loadPlaybook(scopes, playbook, question.root));
    return explainVariable({ scopes, ...question }, plays);
  });
  writeOutput(`${printable(text)}\n`);
}

async function explain(host: string, name: string | undefined, flags: ExplainFlags): Promise<void> {
  if (name === undefined) return explainShare(host, flags);
  const root = process.cwd();
  const question = { host, name, showSecrets: flags.showSecrets === true };
  const defaults = defaultsOf(loadSettings(diskFiles, root), {
    files: diskFiles,
    root,
    config: openConfig(root, () => {}),
  });
  const playbooks = flags.playbook ?? defaults.playbooks;
  if (playbooks.length > 0 && REQUIREMENT_FILES.some((file) => diskFiles.kind(file))) {
    // Its roles may be in git only, and a revision has them.
    return withRevision('.', flags, printWarning, (revision) =>
      printVariable(revision, revision.snapshot.playbooks, { ...question, root: revision.root }),
    );
  }
  const workspace = await openWorkspace({ inventory: defaults.inventories, ...flags });
  printVariable(workspace, playbooks, { ...question, root });
}

export default addVaultOptions(addProjectOptions(new Command('explain')))
  .description(
    'Tell which secrets and files a host receives; or what a variable comes to there, and which definition wins.',
  )
  .argument('<host>')
  .argument('[variable]')
  .option('--show-secrets', 'print values that come from the vault')
  .addHelpText('after', '\nExamples:\n  towline explain web1\n  towline explain web1 nginx_port')
  .action(explain);
