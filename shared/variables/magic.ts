import { dirname } from 'node:path';
import { type Level, type Play, playOf, type Role } from '../playbook/model.ts';
import { dict } from '../values/plain.ts';
import { Deferred, OMIT, type Raw, type RawDict } from '../values/value.ts';
import type { Layer } from './layer.ts';
import type { Scopes } from './scopes.ts';

/** The release whose behaviour Towline follows. Roles test this before they use a feature. */
const ANSIBLE_VERSION = dict({ string: '2.20.3', full: '2.20.3', major: 2, minor: 20, revision: 3 });

type Entries = Readonly<Record<string, Raw | undefined | (() => Raw | undefined)>>;

function magic(entries: Entries): Layer {
  const values: RawDict = new Map();
  for (const name in entries) {
    const entry = entries[name];
    if (entry !== undefined) values.set(name, typeof entry === 'function' ? new Deferred(entry) : entry);
  }
  return { name: 'magic variables', values };
}

export function runMagic(scopes: Scopes): Layer {
  const { options, config } = scopes;
  return magic({
    omit: OMIT,
    ansible_version: ANSIBLE_VERSION,
    ansible_check_mode: options.check,
    ansible_diff_mode: options.diff,
    ansible_verbosity: BigInt(options.verbosity),
    ansible_forks: BigInt(config.number('DEFAULT_FORKS')),
    ansible_run_tags: [...options.tags],
    ansible_skip_tags: [...options.skipTags],
    ansible_limit: options.limit,
    ansible_config_file: config.file ?? null,
    ansible_inventory_sources: () => [...scopes.inventory.setting.sources],
    ansible_playbook_python: '/usr/bin/python3',
    playbook_dir: () => scopes.playbookFolder,
    groups: () => scopes.inventory.groups,
  });
}

export function shortHostName(host: string): string {
  return /^[\d.]+$/.test(host) ? host : (host.split('.')[0] ?? host);
}

export function hostMagic(scopes: Scopes, host: string): Layer {
  return magic({
    inventory_hostname: host,
    inventory_hostname_short: shortHostName(host),
    group_names: () => [...scopes.inventory.groupNames(host)],
  });
}

function names(roles: readonly Role[]): string[] {
  return roles.map((role) => role.name);
}

export function playMagic(scopes: Scopes, play: Play): Layer {
  const dependent = (role: Role): Role[] => role.dependencies.flatMap((each) => [...dependent(each), each]);
  const dependentNames = (): string[] => [...new Set(names(play.roles.flatMap(dependent)))];
  return magic({
    ansible_play_name: () => scopes.progress?.name,
    ansible_play_hosts_all: () => scopes.progress?.all,
    ansible_play_hosts: () => scopes.progress?.standing(),
    ansible_play_batch: () => scopes.progress?.batch(),
    play_hosts: () => scopes.progress?.batch(),
    role_names: () => names(play.roles),
    ansible_play_role_names: () => names(play.roles),
    ansible_dependent_role_names: dependentNames,
    ansible_role_names: () => [...new Set([...names(play.roles), ...dependentNames()])],
  });
}

export function roleMagic(role: Role): Layer {
  const parents = role.included && role.chain.length > 0 ? role.chain.toReversed() : undefined;
  return magic({
    role_name: role.shortName,
    role_path: role.path,
    role_uuid: role.identity,
    ansible_role_name: role.name,
    ansible_collection_name: role.collection ?? null,
    ansible_parent_role_names: parents && names(parents),
    ansible_parent_role_paths: parents?.map((parent) => parent.path),
  });
}

const searchPaths = new WeakMap<Level, { file: string | undefined; folders: string[] }>();

/** Where a task's relative files are sought, nearest first. The tasks of one file and block share the answer. */
export function searchPathOf(level: Level): readonly string[] {
  const file = level.at?.file;
  const owner = level.kind === 'task' ? (level.parent ?? level) : level;
  const known = searchPaths.get(owner);
  if (known && known.file === file) return known.folders;
  const roles = level.role ? [level.role, ...level.role.chain.toReversed()] : [];
  const beside = file === undefined ? [] : [dirname(file)];
  const folders = [...new Set([...roles.map((role) => role.path), ...beside, playOf(level).folder])];
  searchPaths.set(owner, { file, folders });
  return folders;
}

export function taskMagic(level: Level): Layer {
  return magic({ ansible_search_path: () => [...searchPathOf(level)] });
}
