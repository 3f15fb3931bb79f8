import { type Inventory, LOCAL_NAMES } from '#shared/inventory/inventory.ts';
import { TowlineError } from '#shared/source/error.ts';
import { didYouMean } from '#shared/text/nearest.ts';

export function checkHost(inventory: Inventory, host: string): void {
  if (inventory.has(host) || LOCAL_NAMES.includes(host)) return;
  throw new TowlineError(`'${host}' is not in the inventory`, { hint: didYouMean(host, inventory.hosts) });
}
