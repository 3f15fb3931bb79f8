import type { Config } from '#shared/config/config.ts';
import type { Inventory } from '#shared/inventory/inventory.ts';
import type { Project } from '#shared/project/project.ts';
import type { LoadedSettings } from '#shared/settings/load.ts';
import type { TowlineError } from '#shared/source/error.ts';
import type { Position } from '#shared/source/position.ts';
import type { Dict, Value } from '#shared/values/value.ts';
import type { Layer } from '#shared/variables/layer.ts';
import type { Vault } from '#shared/vault/vault.ts';
import type { Content, TreeFile } from '#shared/wire/content.ts';
import type { Snapshot } from '#shared/wire/snapshot.ts';

/** A snapshot, opened. Nothing in it reaches the server's own disk, environment or network. */
export interface Revision {
  /** The made-up folder that the project's paths start with. */
  readonly root: string;
  readonly snapshot: Snapshot;
  /** By absolute path. A file that holds a vault password is not among them. */
  readonly entries: ReadonlyMap<string, TreeFile>;
  readonly project: Project;
  readonly vault: Vault;
  readonly config: Config;
  readonly settings: LoadedSettings;
  readonly inventory: Inventory;
  /** Weakest first. */
  readonly extraVars: readonly Layer[];
  /** Tells whoever watches that the work goes on, and where in the project it is. */
  advance(at?: Position): void;
}

/** What hosts have reported. Whatever is asked for here is watched, and a change in it has the shares made again. */
export interface Reports {
  /** The hosts that have reported their facts. */
  reported(): ReadonlySet<string>;
  factNames(): readonly string[];
  /** One fact, named as in `ansible_facts`, of each host that has it. */
  fact(name: string): ReadonlyMap<string, Value>;
  /** Each host's exported values. */
  exports(): ReadonlyMap<string, Dict>;
}

export interface ScopeSetting {
  readonly revision: Revision;
  readonly reports: Reports;
  /** The full name of the action or native module that a task's key means, if there is one. */
  resolveModule(written: string): string | undefined;
  /** Stores content that is not in the snapshot, such as an opened vault, and gives its hash. */
  store(bytes: Buffer): string;
  /** A `lookup('password')` file, kept from one revision to the next. `update` gives what to store. */
  passwordFile(path: string, update: (stored: string | undefined) => string): string;
  /** For `check`, which goes on without a task or role that does not load. */
  readonly onFault?: ((fault: TowlineError) => void) | undefined;
  /** Shown to whoever publishes. It must not hold a secret. */
  warn(message: string, at?: Position): void;
}

/** Why a host gets a secret. */
export interface SecretUse {
  /** The same in every revision, and unique in a share: a variable's name, or a file's path. */
  readonly name: string;
  /** `FILE:LINE` of what pulled it in, and of any guess that led there. */
  readonly because: string;
}

export interface Share {
  /** Parts that are the same object for several hosts are serialised once. Null if no play matches the host. */
  readonly content: Content | null;
  /** Equal for hosts that run the same plays. */
  readonly plays: string;
  readonly secrets: readonly SecretUse[];
}

/** What each host receives of one revision. Opening it, or a share, throws a TowlineError to refuse the project. */
export interface Scope {
  /** The host may be enrolled and not in the inventory. With `only`, as in a plan, every other secret is Withheld, and still listed. */
  share(host: string, only?: ReadonlySet<string>): Share;
}
