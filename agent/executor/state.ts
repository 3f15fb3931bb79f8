import { type Listener, NO_RECAP, type Recap } from '#shared/events/events.ts';
import type { Inventory } from '#shared/inventory/inventory.ts';
import type { Play, Task } from '#shared/playbook/model.ts';
import type { Sources } from '#shared/source/explanation.ts';
import type { Dict } from '#shared/values/value.ts';
import type { ScopeOptions, Scopes } from '#shared/variables/scopes.ts';
import type { ModuleRunner } from '../driver/runner.ts';
import type { Gathering } from '../facts/gather.ts';
import type { Libraries } from './libraries.ts';
import type { Safeguards, Stage } from './stage.ts';

export interface RunOptions extends ScopeOptions {
  readonly startAtTask?: string | undefined;
  /** Ask before each task. */
  readonly step?: boolean | undefined;
  readonly becomePassword?: string | undefined;
  /** `python_modules` in towline.yml. */
  readonly pythonModules?: boolean | undefined;
  /** The listener does not show what a module that succeeded has returned. */
  readonly terse?: boolean | undefined;
}

/** A file of tasks. */
export interface SourceFile {
  /** Its path from the project's root. */
  readonly name: string;
  /** It is a vault, which makes its tasks secret. */
  readonly encrypted: boolean;
}

/** One run of one or more playbooks. */
export interface Run {
  readonly scopes: Scopes;
  readonly options: RunOptions;
  readonly stage: Stage;
  readonly safeguards: Safeguards | undefined;
  readonly emit: Listener;
  readonly sources: Sources;
  readonly modules: ModuleRunner;
  readonly libraries: Libraries;
  sourceFile(path: string): SourceFile;
  /** What every child process starts with. */
  readonly environment: Readonly<Record<string, string>>;
  readonly recaps: Map<string, Recap>;
  /** What `set_stats` has set. */
  readonly stats: Dict;
  /** Hosts that later plays leave out. */
  readonly lost: Map<string, 'failed' | 'unreachable'>;
  /** Facts that must be read before anything changes. */
  readonly unsettled: Gathering[];
  /** What `add_host` and `group_by` did, to do again when the inventory is refreshed. */
  readonly inventoryEdits: ((inventory: Inventory) => void)[];
  /** The name that `--start-at-task` still waits for. */
  awaitedTask: string | undefined;
  stepping: boolean;
}

/** One host's way through one batch of a play. */
export interface HostRun {
  readonly name: string;
  /** A `failed` host runs only `rescue`, `always` and forced handlers. The rest run nothing more. */
  state: 'running' | 'failed' | 'unreachable' | 'ended';
  /** It failed with no `rescue` above, so it has left `ansible_play_hosts`. */
  fallen: boolean;
  /** How often `meta: clear_host_errors` has forgiven it. */
  pardons: number;
  /** It failed at something that Towline cannot do, which no `rescue` mends. */
  refused: boolean;
  /** Set by `meta: end_role` until that role's tasks are over. */
  leavingRole: boolean;
  /** Its handlers are running again, on files that were put back. */
  restoring: boolean;
  /** Topics notified since the last flush. */
  readonly topics: Set<string>;
  /** Topics of which a listener has failed, and which so stay in the journal. */
  readonly spoilt: Set<string>;
  /** Handlers due to run, each with the topics that called it. */
  readonly due: Map<Task, Set<string>>;
  /** The handler at which the next flush starts. Ansible goes on from where a rescued flush stopped. */
  nextHandler: number;
  /** Roles by identity: in which a task has run, and which then ran to their end. */
  readonly rolesBegun: Set<string>;
  readonly rolesDone: Set<string>;
}

/** One batch of a play. */
export interface PlayRun {
  readonly run: Run;
  readonly play: Play;
  readonly index: number;
  readonly hosts: readonly HostRun[];
  /** Every host that the play matched, whether or not it is acted for. */
  readonly all: readonly string[];
  readonly serial: number | undefined;
  readonly maxFailPercentage: number | undefined;
  /** What is over before its time, by `meta` or by too many failures. */
  stopped: 'batch' | 'play' | 'playbook' | undefined;
}

/** Where in the play a step runs. */
export interface Frame {
  readonly batch: PlayRun;
  /** A `rescue` above will catch a failure. */
  readonly rescued: boolean;
  readonly flushing: boolean;
}

export function recapOf({ recaps }: Run, host: string): Recap {
  return recaps.getOrInsertComputed(host, () => ({ ...NO_RECAP }));
}

export function isRunning(host: HostRun): boolean {
  return host.state === 'running' && !host.leavingRole;
}
