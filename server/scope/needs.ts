import type { Task } from '#shared/playbook/model.ts';
import type { Position } from '#shared/source/position.ts';
import type { Raw, Scalar, Secret } from '#shared/values/value.ts';

/** Something that `towline check` tells. An error refuses a publish. */
export interface Finding {
  readonly level: 'error' | 'warning' | 'note';
  readonly message: string;
  readonly at?: Position | undefined;
  readonly hint?: string | undefined;
}

/** The keys that lead into a value. With none, all of it is meant. */
export type Path = readonly Scalar[];

/** A path, a variable's name or a group that only the host knows, and so was taken to be each that fits. */
export interface Guess {
  readonly of: 'path' | 'variable' | 'group';
  readonly at: Position | undefined;
}

interface Guessable {
  readonly guess?: Guess | undefined;
}

/** `at` is always the line that pulled a thing in. */
export interface Pulled extends Guessable {
  readonly at: Position | undefined;
}

export interface FileNeed extends Pulled {
  readonly kind: 'file';
  readonly path: string;
  /**
   * What is sent if the file is encrypted: its content, its plays or tasks, the variables that the host reaches, only
   * that it exists, nothing, or the vault as it is.
   */
  readonly vault: 'content' | 'tasks' | 'variables' | 'header' | 'nothing' | 'sealed';
}

export interface SecretNeed extends Pulled {
  readonly kind: 'secret';
  readonly secret: Secret;
  /** The variable that holds it. */
  readonly name: string;
  readonly path: Path;
}

interface InputNeed extends Pulled {
  readonly kind: 'input';
  readonly source: 'env' | 'files';
  /** As towline.yml declares it. */
  readonly name: string;
}

export interface PasswordNeed extends Pulled {
  readonly kind: 'password';
  readonly path: string;
  /** The lookup's own way to make or complete the file. */
  readonly update: (stored: string | undefined) => string;
}

export interface PeerNeed extends Pulled {
  readonly kind: 'peer';
  /** Nothing stands for every host. */
  readonly owners: readonly string[] | undefined;
  /** A name, `ansible_facts.NAME`, or a glob of either. */
  readonly key: string;
  /** The project does not certainly read it, so it is no fault if it cannot be sent. */
  readonly guessed: boolean;
  readonly folder: string;
}

/** A file of variables that tasks may load while the host runs. */
export interface Included extends Guessable {
  readonly kind: 'included';
  readonly path: string;
  /** include_vars' `name`. */
  readonly under: string | undefined;
}

/** One value of a `set_fact`, with what is needed to evaluate it again. */
export interface Setter {
  readonly raw: Raw;
  readonly task: Task;
  /** As `Site.unknown`. */
  readonly unknown: ReadonlySet<string>;
}

/** A variable that a task may set; `*` if a task may set one whose name is not known. */
export interface Assignment {
  readonly kind: 'assigned';
  /** It may have unknown parts, and then comes with a `*`. */
  readonly name: string;
  readonly setter?: Setter | undefined;
}

/** A group that `group_by` may put the host in. Unless it is `exact`, the name is a glob. */
export interface Joined extends Guessable {
  readonly kind: 'group';
  readonly name: string;
  readonly exact: boolean;
}

export type Need = Guessable &
  (
    | FileNeed
    | SecretNeed
    | InputNeed
    | PasswordNeed
    | PeerNeed
    | Included
    | ({ readonly kind: 'role'; readonly path: string } & Pulled)
    /** An encrypted file with a task that the host may come to, or with one that it certainly passes over. */
    | { readonly kind: 'tasks'; readonly path: string; readonly skipped: boolean }
    | Assignment
    | Joined
    /** A path that a task in the controller's place makes. */
    | { readonly kind: 'staged'; readonly path: string }
    /** A notification that none of the play's own handlers answers, and the names that a role's, once included, do. */
    | ({ readonly kind: 'unanswered'; readonly topic: string; readonly hint: string | undefined } & Pulled)
    | { readonly kind: 'answers'; answers(topic: string): boolean }
    | { readonly kind: 'finding'; readonly finding: Finding }
  );

let count = 0;

/**
 * What some hosts need. Where that depends on which host it is, a fork gives each host its branch, and hosts that
 * answer alike share one. A host needs all that is in the branches that it takes.
 */
export class Needs {
  private readonly trunk: Needs | undefined;
  readonly id: number = count++;
  readonly list: Need[] = [];
  readonly forks: ((host: string) => Needs)[] = [];
  private readonly done = new Map<object, Set<string>>();

  constructor(trunk?: Needs) {
    this.trunk = trunk;
  }

  /** True once for each key in a context, here and in what this branched from. */
  isNew(context: object, key: string): boolean {
    for (let needs: Needs | undefined = this; needs; needs = needs.trunk)
      if (needs.done.get(context)?.has(key)) return false;
    this.done.set(context, (this.done.get(context) ?? new Set<string>()).add(key));
    return true;
  }

  /** This and the branches that a host takes, leaving out those that are empty. */
  takenBy(host: string): Needs[] {
    const branches = this.forks.flatMap((fork) => fork(host).takenBy(host));
    return this.list.length > 0 ? [this, ...branches] : branches;
  }
}

export function ofKind<K extends Need['kind']>(needs: readonly Need[], kind: K): Extract<Need, { kind: K }>[] {
  return needs.filter((need): need is Extract<Need, { kind: K }> => need.kind === kind);
}
