import { shortName } from '#shared/text/short-name.ts';
import type { Module } from '../module/module.ts';
import { COMMANDS } from './commands/list.ts';
import { DATABASES } from './databases/list.ts';
import { FILES } from './files/list.ts';
import { NETWORK } from './network/list.ts';
import { PACKAGES } from './packages/list.ts';
import { SERVICES } from './services/list.ts';
import { SYSTEM } from './system/list.ts';
import { TOOLS } from './tools/list.ts';

/** Full names, each with what loads the module when a task first needs it. */
export type ModuleList = Readonly<Record<string, () => Promise<{ readonly default: unknown }>>>;

export const FAMILIES: Readonly<Record<string, ModuleList>> = {
  Files: FILES,
  Commands: COMMANDS,
  Packages: PACKAGES,
  Services: SERVICES,
  Network: NETWORK,
  System: SYSTEM,
  Databases: DATABASES,
  Tools: TOOLS,
};

const LOADERS = new Map(Object.values(FAMILIES).flatMap((list) => Object.entries(list)));

export const MODULE_NAMES: readonly string[] = [...LOADERS.keys()];

const BY_SHORT_NAME = new Map(MODULE_NAMES.map((name) => [shortName(name), name]));

const REDIRECTS = new Map([
  ['yum', 'dnf'],
  ['dnf5', 'dnf'],
  ['systemd_service', 'systemd'],
  ['mariadb_db', 'mysql_db'],
  ['mariadb_query', 'mysql_query'],
  ['mariadb_user', 'mysql_user'],
]);

/** Ansible still answers to a module's name in each collection that it has left. */
const FORMER_HOMES =
  /^(ansible\.(builtin|legacy)\.)?\w+$|^(community\.general|ansible\.(mysql|mariadb))\.(postgresql|mysql|mariadb)_\w+$/;

/** The full name of the native module that a task's key means, if there is one. Loads nothing. */
export function resolveModule(written: string): string | undefined {
  if (LOADERS.has(written)) return written;
  if (!FORMER_HOMES.test(written)) return undefined;
  const short = shortName(written);
  return BY_SHORT_NAME.get(REDIRECTS.get(short) ?? short);
}

export async function loadModule(fullName: string): Promise<Module> {
  const load = LOADERS.get(fullName);
  if (!load) throw new Error(`${fullName} is not in the catalogue`);
  return (await load()).default as Module;
}
