import { fnmatch } from '#shared/python/fnmatch.ts';
import { isFactName, peerSecret } from '#shared/scope/refusals.ts';
import type { Grant } from '#shared/settings/schema.ts';
import { type RawDict, Secret, Withheld } from '#shared/values/value.ts';
import { encode } from '#shared/wire/codec.ts';
import type { Peer, Peers } from '#shared/wire/content.ts';
import type { Finding, PeerNeed, Pulled } from './needs.ts';
import type { PeerValues } from './peers.ts';
import type { Survey } from './survey.ts';

/** An agent works these out from the inventory's names. */
const KNOWN_TO_ALL = ['inventory_hostname', 'inventory_hostname_short', 'group_names', 'groups'];

export interface Shared {
  readonly peers: Peers;
  /** Other hosts' secrets, each with the line that pulled it in. */
  readonly secrets: ReadonlyMap<string, Pulled>;
  readonly findings: readonly Finding[];
}

/** What a host is sent of other hosts, for what its plays read and what towline.yml grants it. */
export function sharePeers(
  survey: Survey,
  values: PeerValues,
  needs: readonly PeerNeed[],
  grants: readonly Grant[],
  only: ReadonlySet<string> | undefined,
): Shared {
  const { inventory, settings } = survey.revision;
  const granting = grants.flatMap((grant) =>
    grant.from === undefined ? [] : [{ grant, owners: new Set(inventory.match(grant.from)) }],
  );
  const granted = granting.flatMap(({ grant, owners }) =>
    [...grant.variables, ...grant.secrets].map((key) => ({
      owners: [...owners],
      key,
      guessed: true,
      folder: survey.folders[0] as string,
      at: settings.at('grants'),
    })),
  );
  const peers = new Map<string, { values: RawDict; named: Set<string>; silent: boolean }>();
  const secrets = new Map<string, Pulled>();
  const findings = new Map<string, Finding>();

  for (const { owners = inventory.hosts, key: written, guessed, folder, at } of [...needs, ...granted]) {
    if (KNOWN_TO_ALL.includes(written)) continue;
    const isGlob = /[*?[]/.test(written);
    for (const owner of owners.filter((host) => inventory.has(host) || survey.isLocal(host))) {
      const peer = peers.getOrInsertComputed(owner, () => ({
        values: new Map(),
        named: new Set<string>(),
        silent: false,
      }));
      peer.named.add(written);
      if (isGlob && (written === '*' || isFactName(written))) peer.silent ||= values.isSilent(owner);
      for (const key of isGlob ? values.keysOf(owner, written, folder) : [written]) {
        const allowed = granting.some(
          ({ grant, owners: from }) => from.has(owner) && grant.secrets.some((glob) => fnmatch(key, glob)),
        );
        survey.revision.advance(at);
        const value = values.value(owner, key, folder, allowed);
        const name = `hostvars['${owner}'].${key}`;
        if (value instanceof Secret && !secrets.has(name)) secrets.set(name, { at });
        if (value !== undefined)
          peer.values.set(key, value instanceof Secret && only?.has(name) === false ? peerSecret(owner, key) : value);
        if (value instanceof Withheld && !value.waitingFor && !guessed && !findings.has(key)) {
          findings.set(key, { level: 'warning', message: value.reason, hint: value.hint, at });
        } else if (!guessed && !findings.has(key) && values.isOutranked(owner, key, folder)) {
          const message = `this reads the inventory's '${key}' of ${owner}, and not what a task there sets it to`;
          const hint = 'Set it under a name that the inventory does not have, and add to towline.yml: exports: [NAME]';
          findings.set(key, { level: 'warning', message, hint, at });
        }
      }
    }
  }
  const sent = [...peers].map(
    ([name, peer]): Peer => ({ name, values: encode(peer.values), named: [...peer.named].sort(), silent: peer.silent }),
  );
  return { peers: sent, secrets, findings: [...findings.values()] };
}
