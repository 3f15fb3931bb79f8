import type { Inventory } from '#shared/inventory/inventory.ts';
import { fnmatch } from '#shared/python/fnmatch.ts';
import { isFactName, unnamedPeerKey, waitingFor } from '#shared/scope/refusals.ts';
import { WithheldError } from '#shared/values/absence.ts';
import { LazyDict } from '#shared/values/lazy.ts';
import { type Raw, type RawDict, type Scalar, Secret, type Value } from '#shared/values/value.ts';
import { shortHostName } from '#shared/variables/magic.ts';
import { decodeTrusted } from '#shared/wire/codec.ts';
import type { Peer, Peers } from '#shared/wire/content.ts';

const FACTS = 'ansible_facts';

/** Other hosts' variables, as far as they were sent. */
export class SentPeers {
  private readonly root: string;
  private readonly inventory: Inventory;
  private readonly peers: ReadonlyMap<string, Peer>;
  private readonly decoded = new Map<string, RawDict>();

  constructor(peers: Peers, root: string, inventory: Inventory) {
    this.root = root;
    this.inventory = inventory;
    this.peers = new Map(peers.map((peer) => [peer.name, peer]));
  }

  private values(host: string): RawDict {
    const peer = this.peers.get(host);
    return this.decoded.getOrInsertComputed(host, () =>
      peer ? (decodeTrusted(peer.values, this.root) as RawDict) : new Map(),
    );
  }

  private isNamed(host: string, key: string): boolean {
    return this.peers.get(host)?.named.some((pattern) => pattern === key || fnmatch(key, pattern)) ?? false;
  }

  /** A Withheld if it was not sent, and nothing if the peer does not have it. */
  value(host: string, key: string): Raw | undefined {
    if (key === 'inventory_hostname') return host;
    if (key === 'inventory_hostname_short') return shortHostName(host);
    if (key === 'group_names') return this.inventory.groupNames(host);
    if (key === 'groups') return this.inventory.groups;
    const sent = this.values(host).get(key);
    if (sent !== undefined) return sent;
    if (!this.isNamed(host, key)) return unnamedPeerKey(host, key);
    return this.peers.get(host)?.silent && isFactName(key) ? waitingFor(host) : undefined;
  }

  /** `hostvars[host]`. Listing it fails unless all of it was sent, or a loop over it would silently miss keys. */
  entry(host: string, open: (raw: Raw) => Value, prefix = ''): Value {
    const list = (): Scalar[] => {
      if (!this.isNamed(host, `${prefix}*`))
        throw new WithheldError(unnamedPeerKey(host, prefix ? `${prefix}*` : undefined));
      if (this.peers.get(host)?.silent) throw new WithheldError(waitingFor(host));
      const keys = [...this.values(host).keys()].map(String).filter((key) => key.startsWith(prefix));
      return keys.map((key) => key.slice(prefix.length).split('.')[0] as string);
    };
    return new LazyDict(list, (key) => {
      if (key === FACTS && !prefix) return this.entry(host, open, `${FACTS}.`);
      const raw = this.value(host, prefix + String(key));
      return raw instanceof Secret ? open(raw) : (raw as Value | undefined);
    });
  }
}
