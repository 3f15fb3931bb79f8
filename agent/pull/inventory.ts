import { resolve } from 'node:path';
import { Graph } from '#shared/inventory/graph.ts';
import {
  IMPLICIT_LOCALHOST,
  Inventory,
  type InventoryLayer,
  type InventorySetting,
  LOCAL_NAMES,
} from '#shared/inventory/inventory.ts';
import type { RawDict } from '#shared/values/value.ts';
import type { Layer } from '#shared/variables/layer.ts';
import { decodeTrusted } from '#shared/wire/codec.ts';
import type { Content, InventoryShape, WireLayer } from '#shared/wire/content.ts';

export function decodeLayer({ name, values }: WireLayer, root: string): Layer {
  return { name, values: decodeTrusted(values, root) as RawDict };
}

function graphOf({ hosts, groups }: InventoryShape): Graph {
  const graph = new Graph();
  for (const host of hosts) graph.addHost(host);
  for (const { name } of groups) graph.addGroup(name);
  for (const { name, hosts: members, children } of groups) {
    const group = graph.addGroup(name);
    for (const host of members) graph.addHost(host, group);
    for (const child of children) graph.addChild(group, graph.addGroup(child));
  }
  return graph;
}

/** Every host's name and groups, with the variables of this host alone. */
export class SentInventory extends Inventory {
  private readonly sent: (InventoryLayer & { readonly host: string })[];

  constructor(content: Content, root: string, host: string, setting: Pick<InventorySetting, 'project' | 'config'>) {
    const sources = content.run.inventories.map((source) => (source.includes(',') ? source : resolve(root, source)));
    // Whoever published has seen the warnings about patterns.
    super(graphOf(content.inventory), { ...setting, sources, folders: [], warn() {} });
    this.sent = content.layers.map((layer) => ({
      ...decodeLayer(layer, root),
      host: layer.host ?? host,
      group: layer.group,
      playbookFolder: layer.playbookFolder === undefined ? undefined : resolve(root, layer.playbookFolder),
    }));
  }

  /** Whether this host was sent that one's variables. */
  knows(host: string): boolean {
    return this.sent.some((layer) => layer.host === host);
  }

  override layers(host: string, playbookFolder: string | undefined): InventoryLayer[] {
    if (!this.knows(host)) return LOCAL_NAMES.includes(host) ? [IMPLICIT_LOCALHOST] : [];
    return this.sent.filter(
      (layer) =>
        layer.host === host &&
        (layer.playbookFolder ?? playbookFolder) === playbookFolder &&
        (layer.group === undefined || this.groupNames(host).includes(layer.group)),
    );
  }
}
