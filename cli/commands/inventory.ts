import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { Listing, type ListingOptions } from '#shared/inventory/listing.ts';
import { toJson } from '#shared/python/json.ts';
import { TowlineError } from '#shared/source/error.ts';
import { didYouMean } from '#shared/text/nearest.ts';
import { printable } from '#shared/text/printable.ts';
import { dict } from '#shared/values/plain.ts';
import type { Dict } from '#shared/values/value.ts';
import { toYaml } from '#shared/yaml/dump.ts';
import { printableJson } from '../output/json.ts';
import { writeOutput } from '../output/streams.ts';
import { addWorkspaceOptions, openWorkspace, type Workspace, type WorkspaceOptions } from '../workspace.ts';

interface Options extends WorkspaceOptions {
  readonly list?: boolean;
  readonly host?: string;
  readonly graph?: boolean;
  readonly vars?: boolean;
  readonly yaml?: boolean;
  readonly export?: boolean;
  readonly limit?: string;
  readonly playbookDir?: string;
  readonly output?: string;
}

/** The YAML writer has no tags, so a `!vault` value passes through it as one word. */
const VAULT_MARK = `vault${randomUUID()}-`;

function withVaultTags(yaml: string): string {
  return yaml.replace(
    new RegExp(`^([ -]*)(.*)${VAULT_MARK}(\\w+)$`, 'gm'),
    (_, indent: string, key: string, hex: string) => {
      const lines = Buffer.from(hex, 'hex')
        .toString()
        .trimEnd()
        .replace(/^/gm, ' '.repeat(indent.length + 2));
      return `${indent}${key}!vault |\n${lines}`;
    },
  );
}

function listingOptions({ inventory, config, extraVars }: Workspace, options: Options): ListingOptions {
  const playbookFolder = options.playbookDir ?? config.text('PLAYBOOK_DIR');
  return {
    playbookFolder: playbookFolder && resolve(playbookFolder),
    hosts: new Set(options.limit ? inventory.match(options.limit) : inventory.hosts),
    exported: options.export ?? config.flag('INVENTORY_EXPORT'),
    extraVars,
    vaulted(value) {
      if (options.graph) return String(value.open());
      return options.yaml
        ? `${VAULT_MARK}${Buffer.from(value.vaultText).toString('hex')}`
        : dict({ __ansible_vault: value.vaultText });
    },
    unsafe: (text) => (options.list && !options.yaml ? dict({ __ansible_unsafe: text }) : text),
  };
}

function show(workspace: Workspace, groupName: string, options: Options): string {
  const { inventory } = workspace;
  const listing = new Listing(inventory, listingOptions(workspace, options));
  const format = (data: Dict): string =>
    options.yaml
      ? withVaultTags(toYaml(data, { flow: false }))
      : `${printableJson(toJson(data, { indent: 4, sortKeys: true, ensureAscii: false }))}\n`;
  if (options.list) return format(options.yaml ? listing.nested() : listing.flat());
  if (options.host !== undefined) {
    const hosts = inventory.match(options.host);
    if (hosts.length !== 1)
      throw new TowlineError(`--host needs one host, and '${options.host}' matches ${hosts.length}`);
    return format(listing.hostVariables(hosts[0] as string));
  }
  const group = inventory.graph.groups.get(groupName);
  if (!group)
    throw new TowlineError(`there is no group '${groupName}'`, {
      hint: didYouMean(groupName, inventory.groups.keys()),
    });
  return `${[...listing.tree(group, options.vars ?? false)].join('\n')}\n`;
}

const command = new Command('inventory')
  .description('Show the inventory, as ansible-inventory does.')
  .argument('[group]', 'where --graph starts', 'all')
  .option('--list', 'print all groups and hosts, with their variables')
  .option('--host <host>', "print one host's variables")
  .option('--graph', 'draw the groups and their hosts')
  .option('--vars', 'add variables to the graph')
  .option('-y, --yaml', 'print YAML, not JSON')
  .option('--export', 'show variables on the group that sets them')
  .option('-l, --limit <pattern>', 'show only these hosts')
  .option('--playbook-dir <folder>', 'also read the group_vars and host_vars there')
  .option('--output <file>', 'write to this file')
  .addHelpText('after', '\nExample:\n  towline inventory -i hosts.ini --graph');

export default addWorkspaceOptions(command).action(async (group: string, options: Options) => {
  if ([options.list, options.host, options.graph].filter((given) => given !== undefined).length !== 1) {
    throw new TowlineError('give one of --list, --host and --graph');
  }
  const text = show(await openWorkspace(options), group, options);
  if (options.output) writeFileSync(options.output, text, { mode: 0o600 });
  else writeOutput(printable(text));
});
