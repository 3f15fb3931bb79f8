import { dirname, resolve } from 'node:path';
import { Command } from 'commander';
import { diskFiles } from '#agent/project/disk-files.ts';
import { localOutside } from '#agent/project/local-outside.ts';
import { LOCAL_NAMES } from '#shared/inventory/inventory.ts';
import { loadPlaybook } from '#shared/playbook/load.ts';
import { loadSettings } from '#shared/settings/load.ts';
import { TowlineError } from '#shared/source/error.ts';
import { didYouMean } from '#shared/text/nearest.ts';
import { printable } from '#shared/text/printable.ts';
import { DEFAULT_OPTIONS, Scopes } from '#shared/variables/scopes.ts';
import { explainVariable } from '../output/variable.ts';
import { repeated } from '../vault-keys.ts';
import { addWorkspaceOptions, openWorkspace, printWarning, type WorkspaceOptions } from '../workspace.ts';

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

async function explain(host: string, name: string, flags: ExplainFlags): Promise<void> {
  const root = process.cwd();
  const settings = loadSettings(diskFiles, root);
  const workspace = await openWorkspace({
    ...(settings.inventory ? { inventory: [settings.inventory].flat() } : {}),
    ...flags,
  });
  const { inventory } = workspace;
  if (!inventory.has(host) && !LOCAL_NAMES.includes(host)) {
    throw new TowlineError(`'${host}' is not in the inventory`, { hint: didYouMean(host, inventory.hosts) });
  }
  const playbooks = flags.playbook ?? [settings.playbook ?? (diskFiles.kind('site.yml') ? 'site.yml' : [])].flat();
  const folder = dirname(resolve(playbooks[0] ?? 'site.yml'));
  const scopes = new Scopes({ ...workspace, outside, options: DEFAULT_OPTIONS, warn: printWarning }, folder);
  const plays = playbooks.flatMap((playbook) => loadPlaybook(scopes, playbook, root));
  const text = explainVariable({ scopes, root, host, name, showSecrets: flags.showSecrets === true }, plays);
  process.stdout.write(`${printable(text)}\n`);
}

export default addWorkspaceOptions(new Command('explain'))
  .description('Tell what a variable comes to for a host, which definition wins, and what it hides.')
  .argument('<host>')
  .argument('<variable>')
  .option('-p, --playbook <file>', "the playbook (default: towline.yml's, or site.yml)", repeated)
  .option('--show-secrets', 'print values that come from the vault')
  .addHelpText('after', '\nExample:\n  towline explain web1 nginx_port')
  .action(explain);
