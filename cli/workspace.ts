import { homedir } from 'node:os';
import type { Command } from 'commander';
import { diskFiles } from '#agent/project/disk-files.ts';
import { diskParseCache } from '#agent/project/parse-cache.ts';
import type { Config } from '#shared/config/config.ts';
import { expandPath, loadConfig, type Surroundings } from '#shared/config/load.ts';
import type { Inventory } from '#shared/inventory/inventory.ts';
import { loadInventory } from '#shared/inventory/load.ts';
import { onDuplicateKey, openProject } from '#shared/project/open.ts';
import type { Project } from '#shared/project/project.ts';
import { withPlace } from '#shared/source/explanation.ts';
import type { Position } from '#shared/source/position.ts';
import { printable } from '#shared/text/printable.ts';
import { readExtraVars } from '#shared/variables/extra-vars.ts';
import type { Layer } from '#shared/variables/layer.ts';
import type { VaultKey } from '#shared/vault/cipher.ts';
import { passwordVault, type Vault } from '#shared/vault/vault.ts';
import { interject } from './output/progress.ts';
import { runScript } from './script.ts';
import { addAlias, addVaultOptions, readVaultKeys, repeated, type VaultOptions, vaultSources } from './vault-keys.ts';

export interface WorkspaceOptions extends VaultOptions {
  readonly inventory?: readonly string[];
  readonly extraVars?: readonly string[];
}

/** A project on this machine, opened as Ansible's commands open it. */
export interface Workspace {
  readonly project: Project;
  readonly config: Config;
  readonly inventory: Inventory;
  /** Weakest first. */
  readonly extraVars: Layer[];
  readonly vault: Vault;
  readonly vaultKeys: readonly VaultKey[];
}

export type Warn = (message: string, at?: Position) => void;

export function printWarning(message: string, at?: Position): void {
  interject(`[WARNING]: ${printable(withPlace(message, at, process.cwd()))}\n`);
}

export function addWorkspaceOptions(command: Command): Command {
  command
    .option('-i, --inventory <source>', 'an inventory file, folder or script, or hosts parted by commas', repeated)
    .option('-e, --extra-vars <variables>', 'variables as key=value, JSON, or @file', repeated);
  return addVaultOptions(addAlias(command, '--inventory-file <source>', 'inventory'));
}

export function openConfig(
  folder: string = process.cwd(),
  warn: Warn = printWarning,
  onFault?: Surroundings['onFault'],
): Config {
  return loadConfig({ files: diskFiles, env: process.env, folder, home: homedir(), warn, onFault });
}

/** `folder` is where ansible.cfg is sought. Paths in the options start from the current folder. */
export async function openWorkspace(
  options: WorkspaceOptions,
  { folder = process.cwd(), warn = printWarning }: { folder?: string; warn?: Warn } = {},
): Promise<Workspace> {
  const config = openConfig(folder, warn);
  const vaultKeys = await readVaultKeys(vaultSources(options, config), warn);
  const vault = passwordVault(vaultKeys, config.flag('DEFAULT_VAULT_ID_MATCH'));
  const project = openProject(diskFiles, vault, { cache: diskParseCache(), onDuplicate: onDuplicateKey(config, warn) });
  const absolute = (path: string): string => expandPath(path, process.cwd(), { env: process.env, home: homedir() });
  const named = options.inventory?.map((source) =>
    source.includes(',') && !diskFiles.kind(source) ? source : absolute(source),
  );
  const inventory = loadInventory(named ?? config.list('DEFAULT_HOST_LIST'), {
    project,
    config,
    warn,
    runScript: (path, args) => runScript(path, args, 'inventory script').toString(),
  });
  const extraVars = (options.extraVars ?? []).map((text) => readExtraVars(text, project, vault, absolute));
  return { project, config, inventory, extraVars, vault, vaultKeys };
}
