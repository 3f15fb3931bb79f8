import { str } from '../python/repr.ts';
import { dict } from '../values/plain.ts';
import {
  authored,
  Deferred,
  type Dict,
  type Raw,
  type RawDict,
  Secret,
  Template,
  type Value,
} from '../values/value.ts';
import { combine } from '../variables/combine.ts';
import type { Layer } from '../variables/layer.ts';
import { VaultValue } from '../vault/vault.ts';
import type { Group } from './graph.ts';
import type { Inventory } from './inventory.ts';

export interface ListingOptions {
  readonly playbookFolder: string | undefined;
  /** The hosts to show. */
  readonly hosts: ReadonlySet<string>;
  /** Show variables on the group that sets them, and not on each of its hosts. */
  readonly exported: boolean;
  readonly extraVars: readonly Layer[];
  /** How a `!vault` value is shown. */
  vaulted(value: VaultValue): Value;
  /** How text is shown that holds Jinja and must never be evaluated. */
  unsafe(text: string): Value;
}

/** The forms in which `ansible-inventory` shows an inventory. Templates are shown as they were written. */
export class Listing {
  private readonly inventory: Inventory;
  private readonly options: ListingOptions;

  constructor(inventory: Inventory, options: ListingOptions) {
    this.inventory = inventory;
    this.options = options;
  }

  hostVariables(host: string): Dict {
    const { exported, playbookFolder, extraVars } = this.options;
    const layers = this.inventory.layers(host, playbookFolder);
    return this.shown(exported ? layers.filter(({ group }) => !group) : [...layers, ...extraVars]);
  }

  /** The JSON of an inventory script. */
  flat(): Dict {
    const hostvars: Dict = new Map();
    for (const host of this.options.hosts) {
      const variables = this.hostVariables(host);
      if (variables.size > 0) hostvars.set(host, variables);
    }
    const result = dict({ _meta: { hostvars, profile: 'inventory_legacy' } });
    for (const group of this.inventory.graph.groups.values()) {
      const children = [...group.children].map(({ name }) => name);
      const entry = this.entry(group, this.hostsOf(group), children);
      if (entry.size > 0) result.set(group.name, entry);
    }
    return result;
  }

  /** A YAML inventory. Each host and group is spelled out once, and only named after that. */
  nested(): Dict {
    const seen = new Set<Group | string>();
    const isNew = (member: Group | string): boolean => seen.size < seen.add(member).size;
    const describe = (group: Group): [string, Dict][] => {
      if (!isNew(group)) return [[group.name, new Map()]];
      const children = new Map([...group.children].flatMap(describe));
      const hosts = new Map(
        this.hostsOf(group).map((host) => [host, isNew(host) ? this.hostVariables(host) : new Map()]),
      );
      const entry = this.entry(group, hosts, children);
      return entry.size > 0 ? [[group.name, entry]] : [];
    };
    return new Map(describe(this.inventory.graph.all));
  }

  *tree(group: Group, withVariables: boolean, depth = 0): Generator<string> {
    const line = (text: string, level: number): string => (level ? `${'  |'.repeat(level)}--${text}` : text);
    const variables = (values: Dict, level: number): string[] =>
      [...values].map(([name, value]) => line(`{${name} = ${str(value)}}`, level)).sort();
    yield line(`@${group.name}:`, depth);
    for (const child of group.children) yield* this.tree(child, withVariables, depth + 1);
    for (const host of this.hostsOf(group)) {
      yield line(host, depth + 1);
      if (withVariables) yield* variables(this.hostVariables(host), depth + 2);
    }
    if (withVariables) yield* variables(this.groupVariables(group), depth + 1);
  }

  private hostsOf(group: Group): string[] {
    const names = group === this.inventory.graph.all ? [] : [...group.hosts].map(({ name }) => name);
    return names.filter((name) => this.options.hosts.has(name));
  }

  private groupVariables(group: Group): Dict {
    const variables = this.shown(this.inventory.groupLayers(group, this.options.playbookFolder));
    return group.priority === 1 ? variables : variables.set('ansible_group_priority', BigInt(group.priority));
  }

  private entry(group: Group, hosts: Dict | string[], children: Dict | string[]): Dict {
    const vars = this.options.exported ? this.groupVariables(group) : [];
    return new Map(Object.entries({ hosts, children, vars }).filter(([, part]) => [...part].length > 0));
  }

  private shown(layers: readonly Layer[]): Dict {
    const variables = this.written(
      combine(
        layers.map(({ values }) => values),
        this.inventory.setting.config.mergesDicts,
      ),
    ) as Dict;
    variables.delete('inventory_file');
    variables.delete('inventory_dir');
    return variables;
  }

  private written(raw: Raw): Value {
    if (typeof raw === 'string') return authored(raw) !== raw ? this.options.unsafe(raw) : raw;
    if (raw instanceof Template) return raw.source;
    if (raw instanceof VaultValue) return this.options.vaulted(raw);
    if (raw instanceof Secret) return this.written(raw.open());
    if (raw instanceof Deferred) return this.written(raw.get() ?? null);
    if (Array.isArray(raw)) return raw.map((item) => this.written(item));
    return raw instanceof Map ? new Map([...(raw as RawDict)].map(([key, value]) => [key, this.written(value)])) : raw;
  }
}
