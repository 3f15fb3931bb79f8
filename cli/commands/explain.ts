import { dirname, resolve } from 'node:path';
import { Command } from 'commander';
import { resolveTask } from '#agent/actions/catalogue.ts';
import { diskFiles } from '#agent/project/disk-files.ts';
import { localOutside } from '#agent/project/local-outside.ts';
import { REQUIREMENT_FILES } from '#server/publishing/dependencies.ts';
import { rehearsal } from '#server/scope/rehearsal.ts';
import { Shares } from '#server/scope/scope.ts';
import type { Revision } from '#server/scope/seam.ts';
import { type Inventory, LOCAL_NAMES } from '#shared/inventory/inventory.ts';
import { loadPlaybook } from '#shared/playbook/load.ts';
import { loadSettings } from '#shared/settings/load.ts';
import { TowlineError } from '#shared/source/error.ts';
import { shortPath } from '#shared/source/explanation.ts';
import { didYouMean } from '#shared/text/nearest.ts';
import { printable } from '#shared/text/printable.ts';
import { DEFAULT_OPTIONS, Scopes } from '#shared/variables/scopes.ts';
import { withRevision } from '../operator/project.ts';
import { describeShare } from '../output/share.ts';
import { explainVariable } from '../output/variable.ts';
import { repeated } from '../vault-keys.ts';
import {
  addWorkspaceOptions,
  openWorkspace,
  printWarning,
  type Workspace,
  type WorkspaceOptions,
} from '../workspace.ts';

interface ExplainFlags extends WorkspaceOptions {
  readonly playbook?: readonly string[];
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

function checkHost(inventory: Inventory, host: string): void {
  if (inventory.has(host) || LOCAL_NAMES.includes(host)) return;
  throw new TowlineError(`'${host}' is not in the inventory`, { hint: didYouMean(host, inventory.hosts) });
}

function explainShare(host: string, flags: ExplainFlags): Promise<void> {
  return withRevision('.', flags, printWarning, (revision) => {
    const shares = new Shares(rehearsal(revision, resolveTask));
    if (!shares.survey.runsLocalhostPlays) checkHost(revision.inventory, host);
    const share = shares.of(host);
    for (const { level, message, at } of share.findings)
      if (level === 'error') printWarning(message, at && { ...at, file: shortPath(at.file, revision.root) });
    process.stdout.write(`${printable(describeShare(host, share))}\n`);
  });
}

function printVariable(
  opened: Workspace | Revision,
  playbooks: readonly string[],
  question: { root: string; host: string; name: string; showSecrets: boolean },
): void {
  checkHost(opened.inventory, question.host);
  const folder = dirname(resolve(question.root, playbooks[0] ?? 'site.yml'));
  const scopes = new Scopes({ ...opened, outside, options: DEFAULT_OPTIONS, warn: printWarning }, folder);
  const plays = playbooks.flatMap((playbook) => loadPlaybook(scopes, playbook, question.root));
  process.stdout.write(`${printable(explainVariable({ scopes, ...question }, plays))}\n`);
}

async function explain(host: string, name: string | undefined, flags: ExplainFlags): Promise<void> {
  if (name === undefined) return explainShare(host, flags);
  const root = process.cwd();
  const question = { host, name, showSecrets: flags.showSecrets === true };
  const settings = loadSettings(diskFiles, root);
  const playbooks = flags.playbook ?? [settings.playbook ?? (diskFiles.kind('site.yml') ? 'site.yml' : [])].flat();
  if (playbooks.length > 0 && REQUIREMENT_FILES.some((file) => diskFiles.kind(file))) {
    // Its roles may be in git only, and a revision has them.
    return withRevision('.', flags, printWarning, (revision) =>
      printVariable(revision, revision.snapshot.playbooks, { ...question, root: revision.root }),
    );
  }
  const workspace = await openWorkspace({
    ...(settings.inventory ? { inventory: [settings.inventory].flat() } : {}),
    ...flags,
  });
  printVariable(workspace, playbooks, { ...question, root });
}

export default addWorkspaceOptions(new Command('explain'))
  .description(
    'Tell which secrets and files a host receives; or what a variable comes to there, and which definition wins.',
  )
  .argument('<host>')
  .argument('[variable]')
  .option('-p, --playbook <file>', "the playbook (default: towline.yml's, or site.yml)", repeated)
  .option('--show-secrets', 'print values that come from the vault')
  .addHelpText('after', '\nExamples:\n  towline explain web1\n  towline explain web1 nginx_port')
  .action(explain);
