import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import { refuseVarsPlugins } from '../config/load.ts';
import type { Project } from '../project/project.ts';
import { variableFiles } from '../project/variable-files.ts';
import { TowlineError } from '../source/error.ts';
import { type Position, positionOf } from '../source/position.ts';
import { didYouMean } from '../text/nearest.ts';
import type { RawDict } from '../values/value.ts';
import type { Layer } from '../variables/layer.ts';
import { ancestors, type Graph, type Group, hostsUnder, newGroup } from './graph.ts';
import { matchPattern } from './patterns.ts';

export const LOCAL_NAMES: readonly string[] = ['localhost', '127.0.0.1', '::1'];

export const IMPLICIT_LOCALHOST: Layer = {
  name: 'implicit localhost',
  values: new Map([
    ['ansible_connection', 'local'],
    ['ansible_python_interpreter', '/usr/bin/python3'],
  ]),
};

export interface InventorySetting {
  readonly project: Project;
  readonly config: Config;
  /** As given with `-i`. */
  readonly sources: readonly string[];
  /** Where the sources' own `group_vars` and `host_vars` are. */
  readonly folders: readonly string[];
  warn(message: string, at?: Position): void;
}

export interface InventoryLayer extends Layer {
  /** The group that gives it; nothing if it is the host's own. */
  readonly group?: string | undefined;
  /** The playbook's folder that it lies in, if it does not lie beside the inventory. */
  readonly playbookFolder?: string | undefined;
}

type Owner = 'inventory' | 'playbook';

/** Hosts, groups, and the variables that they give. */
export class Inventory {
  readonly graph: Graph;
  readonly setting: InventorySetting;
  private members: Map<string, string[]> | undefined;
  private last: { host: string; playbookFolder: string | undefined; layers: InventoryLayer[] } | undefined;
  private readonly groupLayerOf = new Map<Group, InventoryLayer>();
  private readonly fileLayers = new Map<string, InventoryLayer[]>();
  private readonly listings = new Map<string, ReadonlySet<string>>();
  private readonly warned = new Set<string>();

  constructor(graph: Graph, setting: InventorySetting) {
    this.graph = graph;
    this.setting = setting;
  }

  /** Every host, in the order of `groups['all']`. The implicit localhost is not one of them. */
  get hosts(): string[] {
    return this.groups.get('all') as string[];
  }

  /** Each group's hosts, its descendants' included. The same object until the inventory changes. */
  get groups(): Map<string, string[]> {
    this.members ??= new Map([...this.graph.groups].map(([name, group]) => [name, hostsUnder(group)]));
    return this.members;
  }

  has(host: string): boolean {
    return this.graph.hosts.has(host);
  }

  /** The `group_names` variable. */
  groupNames(host: string): string[] {
    return this.groupsOf(host)
      .map(({ name }) => name)
      .sort();
  }

  /** The hosts that a pattern selects. `localhost` matches even if the inventory does not have it. */
  match(pattern: string): string[] {
    const hosts = [...this.graph.hosts.keys()];
    return matchPattern(pattern, {
      hosts,
      groups: this.groups,
      has: (host) => this.has(host),
      unmatched: (term) => this.unmatched(term),
    });
  }

  /** A host's variables, weakest first. Hosts share the Layer of a group that they share. */
  layers(host: string, playbookFolder: string | undefined): InventoryLayer[] {
    const { last } = this;
    if (last?.host === host && last.playbookFolder === playbookFolder) return last.layers;
    const layers = this.layersWith(host, playbookFolder === undefined ? [] : [playbookFolder], []);
    this.last = { host, playbookFolder, layers };
    return layers;
  }

  /** The same for several playbooks' folders at once, and as if the host had joined some more groups. */
  layersWith(host: string, playbookFolders: readonly string[], joined: readonly string[]): InventoryLayer[] {
    const { graph, setting } = this;
    const added = joined
      .map((name) => graph.groups.get(name) ?? newGroup(name))
      .flatMap((group) => [group, ...ancestors(group)]);
    const groups = [...new Set([...this.groupsOf(host), ...added])]
      .filter((group) => group !== graph.all)
      .sort((a, b) => a.depth - b.depth || a.priority - b.priority || (a.name < b.name ? -1 : 1));
    const own = graph.hosts.get(host);
    const fromFiles = (owner: Owner, kind: string, names: readonly { name: string }[]): InventoryLayer[] =>
      (owner === 'inventory' ? setting.folders : playbookFolders).flatMap((folder) =>
        names.flatMap(({ name }) => this.layersIn(owner, folder, kind, name)),
      );
    const rung = (name: string): InventoryLayer[] => {
      const [, whose, owner] = /^(all|groups)_(?:inventory|plugins_(inventory|play))$/.exec(name) ?? [];
      const members = whose === 'all' ? [graph.all] : whose ? groups : [];
      if (!owner) return members.map((group) => this.groupLayer(group));
      return fromFiles(owner === 'play' ? 'playbook' : 'inventory', 'group_vars', members);
    };
    return [
      ...setting.config.list('VARIABLE_PRECEDENCE').flatMap(rung),
      own ? { name: `inventory host ${host}`, values: own.variables } : IMPLICIT_LOCALHOST,
      ...fromFiles('inventory', 'host_vars', [{ name: host }]),
      ...fromFiles('playbook', 'host_vars', [{ name: host }]),
    ].filter(({ values }) => values.size > 0);
  }

  /** The variables of one group alone, weakest first. */
  groupLayers(group: Group, playbookFolder: string | undefined): Layer[] {
    const own = this.setting.folders.flatMap((folder) => this.layersIn('inventory', folder, 'group_vars', group.name));
    const beside = playbookFolder ? this.layersIn('playbook', playbookFolder, 'group_vars', group.name) : [];
    return [this.groupLayer(group), ...own, ...beside];
  }

  /** As `add_host`: makes the host if it is new, and sets variables on it. */
  addHost(name: string, groups: readonly string[] = [], variables: RawDict = new Map()): void {
    const host = this.graph.addHost(name, this.has(name) ? undefined : this.graph.all);
    for (const [key, value] of variables) this.graph.setVariable(host, key, value, positionOf(variables, key));
    for (const group of groups) this.graph.addHost(name, this.graph.addGroup(group));
    this.graph.settle([host]);
    this.members = this.last = undefined;
  }

  /** As `group_by`: makes the group and its parents if they are new. */
  addToGroup(host: string, group: string, parents: readonly string[] = []): void {
    for (const parent of parents) this.graph.addChild(this.graph.addGroup(parent), this.graph.addGroup(group));
    this.addHost(host, [group], this.has(host) ? undefined : IMPLICIT_LOCALHOST.values);
  }

  private groupsOf(name: string): Group[] {
    const host = this.graph.hosts.get(name);
    return host ? [...ancestors(host)].filter((group) => group !== this.graph.all) : [];
  }

  private groupLayer(group: Group): InventoryLayer {
    const layer = this.groupLayerOf.get(group) ?? {
      name: `inventory group ${group.name}`,
      values: group.variables,
      group: group.name,
    };
    this.groupLayerOf.set(group, layer);
    return layer;
  }

  /** One listing spares four look-ups for each host of a large inventory. */
  private stemsIn(folder: string): ReadonlySet<string> {
    const { files } = this.setting.project;
    let stems = this.listings.get(folder);
    if (!stems) {
      const names = files.kind(folder) === 'directory' ? files.list(folder) : [];
      stems = new Set(names.flatMap((name) => [name, name.replace(/\.[^.]*$/, '')]));
      this.listings.set(folder, stems);
      if (folder.endsWith('/group_vars')) refuseVarsPlugins(files, join(folder, '../vars_plugins'));
    }
    return stems;
  }

  private layersIn(owner: Owner, base: string, kind: string, name: string): InventoryLayer[] {
    const folder = `${base}/${kind}`;
    if (!this.stemsIn(folder).has(name)) return [];
    const { project, config } = this.setting;
    const key = `${owner} ${folder}/${name}`;
    let layers = this.fileLayers.get(key);
    if (!layers) {
      const paths = variableFiles(project.files, folder, name, {
        extensions: config.list('YAML_FILENAME_EXTENSIONS'),
      });
      layers = paths.map((path) => ({
        name: `${owner} ${kind}/${name}`,
        values: project.readVariables(path),
        group: kind === 'group_vars' ? name : undefined,
        playbookFolder: owner === 'playbook' ? base : undefined,
      }));
      this.fileLayers.set(key, layers);
    }
    return layers;
  }

  private unmatched(term: string): string[] {
    if (LOCAL_NAMES.includes(term)) return [LOCAL_NAMES.find((name) => this.has(name)) ?? term];
    const rule = this.setting.config.text('HOST_PATTERN_MISMATCH');
    if (rule === 'ignore' || this.warned.has(term)) return [];
    const message = `no host or group matches '${term}'`;
    const hint = didYouMean(term, [...this.graph.groups.keys(), ...this.graph.hosts.keys()]);
    if (rule === 'error') throw new TowlineError(message, { hint });
    this.warned.add(term);
    this.setting.warn(hint ? `${message}. ${hint}` : message);
    return [];
  }
}
