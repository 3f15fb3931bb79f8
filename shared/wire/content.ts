import { createHash } from 'node:crypto';
import type { Encoded } from './codec.ts';
import type { PortableConfig } from './config.ts';

/**
 * A host's share of a revision. It travels as JSON parts, each a blob, so that hosts share what they have in common.
 * Paths are relative to the project's root. Values are read with `decodeTrusted`.
 */
export interface Content {
  readonly run: RunArguments;
  readonly tree: Tree;
  readonly catalogue: Catalogue;
  readonly inventory: InventoryShape;
  /** The host's inventory variables with their group_vars and host_vars, weakest first. */
  readonly layers: readonly WireLayer[];
  readonly secrets: Secrets;
  readonly peers: Peers;
}

export interface RunArguments {
  readonly playbooks: readonly string[];
  /** Read with `openRunConfig`. */
  readonly config: PortableConfig;
  /** For `ansible_inventory_sources`. They are not in the tree. */
  readonly inventories: readonly string[];
  readonly tags: readonly string[];
  readonly skipTags: readonly string[];
  /** `-e`, weakest first. */
  readonly extraVariables: readonly WireLayer[];
  readonly rules: RunRules;
}

/** What towline.yml says about runs. A task is named by its name, or by `FILE:LINE`. */
interface RunRules {
  readonly restore: boolean;
  /** Tasks that are written to run once, and are to run at every tick all the same. */
  readonly repeat: readonly string[];
  /** Tasks with `delegate_to: localhost` that may run on each host. */
  readonly delegateLocally: readonly string[];
  /** Commands that `lookup('pipe')` may run. */
  readonly pipes: readonly string[];
  /** The `set_fact` and registered names that a report carries for other hosts. */
  readonly exports: readonly string[];
  /** `python_modules`. */
  readonly pythonModules?: boolean;
}

export interface TreeFile {
  readonly path: string;
  readonly hash: string;
  readonly size: number;
  readonly mode: number;
  /** A vault that the server opened: the blob is its plain content, and whatever reads it is secret. */
  readonly secret?: boolean;
}

export interface Tree {
  readonly files: readonly TreeFile[];
  /** Folders that hold no shipped file and must exist all the same. */
  readonly folders: readonly string[];
  /** The plays that the host runs or may run, as `FILE:LINE`. Of any other it has no roles and no imported tasks. */
  readonly plays: readonly string[];
}

/** The names of the project's files, sent or not, so that a search finds what it would find on a controller. */
export interface Catalogue {
  readonly files: readonly string[];
}

/** Names only, in the inventory's order. A group's `hosts` are its direct members. */
export interface InventoryShape {
  readonly hosts: readonly string[];
  readonly groups: readonly {
    readonly name: string;
    readonly hosts: readonly string[];
    readonly children: readonly string[];
  }[];
}

export interface WireLayer {
  readonly name: string;
  /** A dict with positions. */
  readonly values: Encoded;
  /** It lies beside a playbook, and counts only for the plays of that folder. */
  readonly playbookFolder?: string;
  /** It counts only once `group_by` has put the host in this group. */
  readonly group?: string;
  /** It is not the host's own, but that of the localhost whose plays the host runs. */
  readonly host?: string;
}

export interface Secrets {
  /** The text of `!vault` values in shipped files, by `vaultDigest`. Any other such value is Withheld. */
  readonly inline: Readonly<Record<string, string>>;
  /** Encrypted files of variables, by path, as dicts in which all that the host cannot reach is Withheld. */
  readonly variableFiles: Readonly<Record<string, Encoded>>;
  /** The content of `lookup('password')` files, by `portablePath`. */
  readonly passwords: Readonly<Record<string, string>>;
  /** Inputs that towline.yml declares, as they were at publish. A null was not set. */
  readonly env: Readonly<Record<string, string | null>>;
  /** Where in the tree each declared file is, by `portablePath`. */
  readonly files: Readonly<Record<string, string>>;
}

/** What a host knows of another one. */
export interface Peer {
  readonly name: string;
  /** A dict of evaluated data. A member of `ansible_facts` is under `ansible_facts.NAME`. */
  readonly values: Encoded;
  /** The keys, or globs of keys, that were looked for. One that the peer lacks is Undefined; any other is Withheld. */
  readonly named: readonly string[];
  /** It has not reported its facts, so a fact that it lacks is waited for. */
  readonly silent: boolean;
}

export type Peers = readonly Peer[];

/** The hash of each part. */
export type ContentIndex = { readonly [Part in Exclude<keyof Content, 'layers'>]: string } & {
  readonly layers: readonly string[];
};

/** A blob's name: SHA-256, in hex. */
export function hashOf(bytes: Uint8Array | string): string {
  return createHash('sha256').update(bytes).digest('hex');
}

/** Names a `!vault` value, however it was indented or wrapped. */
export function vaultDigest(ciphertext: string): string {
  return hashOf(ciphertext.replace(/\s+/g, ''));
}

export function partHashes({ run, tree, catalogue, inventory, layers, secrets, peers }: ContentIndex): string[] {
  return [run, tree, catalogue, inventory, ...layers, secrets, peers];
}

/** `read` gives a blob whose hash has been checked, so its shape is the signer's. */
export function unpackContent(index: ContentIndex, read: (hash: string) => Buffer): Content {
  const part = <T>(hash: string): T => JSON.parse(read(hash).toString());
  return {
    run: part(index.run),
    tree: part(index.tree),
    catalogue: part(index.catalogue),
    inventory: part(index.inventory),
    layers: index.layers.map((hash) => part(hash)),
    secrets: part(index.secrets),
    peers: part(index.peers),
  };
}
