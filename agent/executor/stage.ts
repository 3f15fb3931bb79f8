import type { Outcome, TaskLabel } from '#shared/events/events.ts';
import type { Inventory } from '#shared/inventory/inventory.ts';
import type { Play, Task } from '#shared/playbook/model.ts';
import { TowlineError } from '#shared/source/error.ts';
import type { Outside } from '#shared/templating/setting.ts';
import type { Dict, Raw, Value } from '#shared/values/value.ts';
import type { ChangeObserver } from '../module/invocation.ts';

/** A host that this process must not configure. It counts as unreachable, not as failed. */
export class Unreachable extends TowlineError {}

/** A task that is about to run, and where its author meant it to. */
export interface Placement {
  readonly task: Task;
  readonly host: string;
  /** The full name of a native module or action, or the name as written of any other. */
  readonly module: string;
  readonly args: Dict;
  /** An action of the executor's own, such as debug, which needs no connection. */
  readonly internal: boolean;
  readonly delegate: string | undefined;
  /** The connection and user of the delegate, if there is one, else of the host. */
  readonly connection: string;
  readonly remoteUser: string | undefined;
  readonly runOnce: boolean;
  /** All of the play's hosts, in order. */
  readonly playHosts: readonly string[];
}

export interface Admission {
  /** Whom the task runs as when it has no `become`. */
  readonly user?: string | undefined;
  /** Set when another host runs the task in this one's place: it is skipped, and its `register` gets this. */
  readonly elsewhere?: Raw | undefined;
}

/** What differs between running as a controller (`apply`) and as one host of a fleet. */
export interface Stage {
  readonly outside: Outside;
  /** The hosts that a play's pattern stands for, where the inventory does not have the last word. */
  playHosts?(play: Play, matched: readonly string[]): readonly string[];
  /** Whether this process runs this host's tasks. The play's other hosts only appear in variables. */
  acts(host: string): boolean;
  /** Another host's `hostvars` entry; nothing for a host whose variables are all here. */
  peer?(host: string, open: (secret: Raw) => Value): Value | undefined;
  /** As `Admission.elsewhere`, for a task of which that is known before its loop and arguments are evaluated. */
  elsewhere?(task: Task, host: string, playHosts: readonly string[]): Raw | undefined;
  /** Called for each task and loop item whose `when` holds. Throws if it cannot run here. */
  admit(placement: Placement): Admission;
  /** Asks the operator. Nothing means that nobody can be asked, and a default will do; throw if it will not. */
  ask(
    question: string,
    options: { readonly hidden: boolean; readonly hasDefault: boolean },
  ): Promise<string | undefined>;
  refreshInventory?(): Promise<Inventory>;
}

/** A task on a host, or one item of its loop, that is about to run its module. */
export interface Undertaking {
  readonly play: Play;
  /** The play's place among all the plays of the run, from 0. */
  readonly playIndex: number;
  readonly task: Task;
  readonly label: TaskLabel;
  readonly module: string;
  readonly args: Dict;
  readonly check: boolean;
  readonly environment: Readonly<Record<string, string>>;
  readonly user: string | undefined;
  /** What it notifies if it changes something. */
  readonly topics: readonly string[];
  /** Evaluated `throttle`; 0 if there is none. */
  readonly throttle: number;
  /** How many hosts the play's `serial` lets run at once; nothing if it has none. */
  readonly serial: number | undefined;
}

/** The paths that one call of a module came to. */
export interface Touch {
  readonly module: string;
  /** The task read a secret, or has `no_log`. */
  readonly secret: boolean;
  readonly kept: readonly string[];
  /** Those whose content it has replaced. */
  readonly written: readonly string[];
}

/** The protections of an unattended run. `apply` has none. Plays are known by their index. */
export interface Safeguards {
  /**
   * Why this task must not run now, if it must not: it then counts as skipped, and is shown as held. A Dict stands in
   * for the module's result. An error that is no TowlineError ends the run, with no `rescue` or `always`.
   */
  hold(undertaking: Undertaking): string | Dict | undefined;
  /** Why a task that reads a withheld value is held and does not fail, if it is. What it would set is withheld too. */
  excuseWithheld(): string | undefined;
  /** Hears of each change before it is made: the place to journal topics, keep undo copies and take a lease. */
  observe(undertaking: Undertaking): ChangeObserver;
  /** After each call of a module. True if its diffs may show a secret that another task, or an earlier run, wrote. */
  touchedSecret(touch: Touch): boolean;
  /**
   * After each task on a host, skipped ones too. `notified` is what it has just notified; what it journalled beyond that
   * changed nothing that counts, unless it failed. Gives topics that an earlier run left unhandled for this task.
   */
  finished(playIndex: number, outcome: Outcome, notified: readonly string[]): readonly string[];
  /** Topics of an earlier run that no task has claimed, asked for before the play's last flush. */
  owed(playIndex: number): readonly string[];
  /** Every listener of the topic has succeeded, or it has none any more. */
  handled(playIndex: number, topic: string): void;
  /** A handler failed and the play does not deal with it. Gives the topics whose files were put back, to handle again. */
  restore(playIndex: number, topics: readonly string[]): Promise<readonly string[]>;
  playEnded(playIndex: number): Promise<void>;
}
