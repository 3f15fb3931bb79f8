import type { Inventory } from '../inventory/inventory.ts';
import { str } from '../python/repr.ts';
import { placed, TowlineError } from '../source/error.ts';
import { positionOf } from '../source/position.ts';
import { OMIT, type Value } from '../values/value.ts';
import { asList } from './keywords.ts';
import type { Loading } from './loading.ts';
import type { Play } from './model.ts';

function keyword(loading: Loading, play: Play, key: string): Value[] {
  try {
    return asList(loading.evaluate(play.keywords.get(key) ?? null, play)).filter((value) => value !== OMIT);
  } catch (error) {
    throw placed(error, positionOf(play.keywords, key));
  }
}

export function patternsOf(loading: Loading, play: Play): string[] {
  return keyword(loading, play, 'hosts').flat().map(str);
}

const ORDERS: Readonly<Record<string, (hosts: string[]) => string[]>> = {
  inventory: (hosts) => hosts,
  reverse_inventory: (hosts) => hosts.toReversed(),
  sorted: (hosts) => hosts.toSorted(),
  reverse_sorted: (hosts) => hosts.toSorted().reverse(),
  shuffle: (hosts) =>
    hosts
      .map((host) => ({ host, place: Math.random() }))
      .sort((a, b) => a.place - b.place)
      .map(({ host }) => host),
};

/** The hosts that a play is for, in the inventory's order. `limit` is `--limit`. */
export function hostsOf(loading: Loading, inventory: Inventory, play: Play, limit?: string): string[] {
  const allowed = limit ? new Set(inventory.match(limit)) : undefined;
  return inventory.match(patternsOf(loading, play).join(',')).filter((host) => allowed?.has(host) ?? true);
}

function inOrder(loading: Loading, play: Play, hosts: string[]): string[] {
  const order = str(keyword(loading, play, 'order')[0] ?? 'inventory');
  if (Object.hasOwn(ORDERS, order)) return ORDERS[order]?.(hosts) ?? hosts;
  const at = positionOf(play.keywords, 'order');
  throw new TowlineError(`'order' must be one of: ${Object.keys(ORDERS).join(', ')}`, { at });
}

/** Puts a play's hosts in its `order`, and cuts them by its `serial`, whose last size repeats. */
export function batchesOf(loading: Loading, play: Play, matched: readonly string[]): string[][] {
  const hosts = inOrder(loading, play, [...matched]);
  const sizes = keyword(loading, play, 'serial').map((value) => {
    const [, amount, percent] = /^\s*(-?\d+(?:\.\d+)?)\s*(%?)\s*$/.exec(str(value)) ?? [];
    const at = positionOf(play.keywords, 'serial');
    if (!amount) throw new TowlineError("'serial' must be a number, a percentage or a list of them", { at });
    return percent ? Math.max(1, Math.trunc((Number(amount) / 100) * hosts.length)) : Math.trunc(Number(amount));
  });
  const batches: string[][] = [];
  for (let from = 0; from < hosts.length; from += batches.at(-1)?.length ?? 0) {
    const size = sizes[batches.length] ?? sizes.at(-1) ?? 0;
    batches.push(hosts.slice(from, size > 0 ? from + size : undefined));
  }
  return batches;
}
