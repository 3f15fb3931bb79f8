import { LRUCache } from 'lru-cache';
import type { Wave } from '../rollouts/waves.ts';
import type { Database } from '../store/tables.ts';

/** What the server needs to know of a revision without opening it. */
export interface StoredLayout {
  /** Each group with all the hosts under it. */
  readonly groups: readonly (readonly [string, readonly string[]])[];
  readonly waves: readonly Wave[];
  /** For each wave, the hosts that it names. */
  readonly named: readonly (readonly string[])[];
  readonly soak: number;
}

export interface Layout extends Pick<StoredLayout, 'waves' | 'soak'> {
  readonly hosts: readonly string[];
  readonly groups: ReadonlyMap<string, readonly string[]>;
  /** Without `all`. */
  readonly groupsOf: ReadonlyMap<string, readonly string[]>;
  readonly waveOf: ReadonlyMap<string, number>;
}

function index({ groups, waves, named, soak }: StoredLayout): Layout {
  const members = new Map(groups);
  const hosts = members.get('all') ?? [];
  const groupsOf = new Map(hosts.map((host): [string, string[]] => [host, []]));
  for (const [group, names] of groups) if (group !== 'all') for (const host of names) groupsOf.get(host)?.push(group);
  const waveOf = new Map(named.flatMap((names, wave) => names.map((host): [string, number] => [host, wave])).reverse());
  return { hosts, groups: members, groupsOf, waves, waveOf, soak };
}

export const NO_LAYOUT: Layout = index({ groups: [], waves: [], named: [], soak: 0 });

/** A revision's id stands for its content, so an entry is never stale. */
const layouts = new LRUCache<string, Layout>({ max: 4 });

export async function layoutOf(db: Database, revision: string): Promise<Layout> {
  let layout = layouts.get(revision);
  if (!layout) {
    const row = await db.selectFrom('revisions').select('layout').where('id', '=', revision).executeTakeFirstOrThrow();
    layout = index(JSON.parse(row.layout));
    layouts.set(revision, layout);
  }
  return layout;
}
