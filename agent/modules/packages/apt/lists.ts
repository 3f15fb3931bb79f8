import { setTimeout } from 'node:timers/promises';
import type { Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { fail } from '../../../module/module.ts';
import { type Args, int } from '../../../module/params.ts';
import { ask, program } from '../../../module/run.ts';
import { nativeArchitecture } from './database.ts';
import { UNATTENDED, whenUnlocked } from './tools.ts';

export const retryParams = {
  update_cache_retries: int('How many times to try to update the package lists.', { default: 5 }),
  update_cache_retry_max_delay: int('The longest wait between those tries, in seconds.', { default: 12 }),
};

function stampOf(host: Host): string {
  const stamp = '/var/lib/apt/periodic/update-success-stamp';
  return host.exists(stamp) ? stamp : '/var/lib/apt/lists';
}

/** When the package lists were last fetched, in milliseconds. */
export function listsUpdatedAt(host: Host): number {
  return host.stat(stampOf(host))?.mtimeMs ?? 0;
}

/** Tells whether the lists were renewed. In check mode Ansible takes it that they would be. */
export async function* updateLists(
  host: Host,
  args: Args<typeof retryParams>,
  lock_timeout: number = 60,
): Changes<boolean> {
  const before = listsUpdatedAt(host);
  for (let attempt = 1; ; attempt++) {
    const done = yield* whenUnlocked([program(host, 'apt-get'), 'update'], { lock_timeout }, { incidental: true });
    if (!done) return true;
    // apt-get only warns of a mirror that it cannot reach, where Ansible fails.
    if (done.rc === 0 && !done.stderr.includes('Some index files failed to download')) {
      if (listsUpdatedAt(host) !== before) return true;
      // apt leaves no trace when the mirrors have nothing new, and `cache_valid_time` would ask them again at every run.
      yield {
        kind: 'attributes',
        path: stampOf(host),
        attributes: {},
        times: { modification: Date.now() / 1000 },
        incidental: true,
      };
      return false;
    }
    if (attempt >= args.update_cache_retries)
      fail(`Failed to update apt cache after ${attempt} retries: ${done.stderr.trim()}`);
    await setTimeout(Math.min(2 ** (attempt - 1), args.update_cache_retry_max_delay) * 1000);
  }
}

export function aptCache(host: Host, ...words: string[]): Promise<string> {
  return ask(host, [program(host, 'apt-cache'), ...words], { env: UNATTENDED });
}

/** What the package lists hold under one name. */
export interface Offer {
  readonly candidate: string | undefined;
  /** Newest first. A virtual package has none. */
  readonly versions: readonly string[];
}

/** One query for all the names. apt reads a name that it does not know as a pattern; such answers are not found again. */
export async function offers(
  host: Host,
  names: readonly string[],
  release: string | undefined,
): Promise<(name: string) => Offer | undefined> {
  const output = await aptCache(host, ...(release ? ['-t', release] : []), 'policy', '--', ...names);
  const found = new Map<string, Offer>();
  for (const block of output.split(/^(?=\S)/m)) {
    const versions = [...block.matchAll(/^ (?:\*\*\*| {3}) (\S+) -?\d+/gm)].map(([, version = '']) => version);
    found.set(block.slice(0, block.indexOf(':\n')), {
      candidate: /^ {2}Candidate: ([^(].*)/m.exec(block)?.[1],
      versions,
    });
  }
  return (name) =>
    found.get(name) ?? found.get(name.replace(new RegExp(`:(${nativeArchitecture(host)}|all|any)$`), ''));
}
