import type { Diff } from '#shared/events/events.ts';
import type { Command, CommandResult, Request, Response } from '../host/host.ts';

/** What is not given is not managed. */
export interface Attributes {
  readonly owner?: string | undefined;
  readonly group?: string | undefined;
  /** Permission bits, or the user's octal or symbolic text. */
  readonly mode?: number | string | undefined;
  /** Flags as `chattr` takes them. */
  readonly attributes?: string | undefined;
  readonly seuser?: string | undefined;
  readonly serole?: string | undefined;
  readonly setype?: string | undefined;
  readonly selevel?: string | undefined;
}

/** Bytes in memory, a file of this host, or a stream that can be opened again. The last two are never held whole. */
export type Content =
  | string
  | Buffer
  | { readonly file: string; readonly size?: number }
  | { readonly size?: number; open(): AsyncIterable<Buffer> };

/** Seconds since the epoch. */
export interface Times {
  readonly access?: number | undefined;
  readonly modification?: number | undefined;
}

export interface AnyChange {
  /**
   * Shown under `--diff` in place of the driver's own; `false` shows none. For a file that is edited and not replaced,
   * `content` shows the lines and `edit` the attributes as well. `state` shows only that a file is made.
   */
  readonly diff?: Diff | false | 'content' | 'edit' | 'state' | undefined;
  /** It serves the task but does not make it `changed`, as refreshing a cache. Check mode still leaves it out. */
  readonly incidental?: boolean | undefined;
}

/** Replaces what is at the path, a link too. What `attributes` leaves open is kept from the old file. */
export interface Write extends AnyChange {
  readonly kind: 'write';
  readonly path: string;
  readonly content: Content;
  readonly attributes?: Attributes | undefined;
  /** A command with `%s` for the candidate file. */
  readonly validate?: string | undefined;
  readonly backup?: boolean | undefined;
  readonly unsafeWrites?: boolean | undefined;
  readonly times?: Times | undefined;
  /** Where the content is from, for the diff's header. */
  readonly source?: string | undefined;
  /** How the diff reads the old and the new bytes, if not as UTF-8. */
  readonly encoding?: string | undefined;
}

/** Acts on a link itself, never on its target. */
export interface SetAttributes extends AnyChange {
  readonly kind: 'attributes';
  readonly path: string;
  readonly attributes: Attributes;
  readonly times?: Times | undefined;
}

/** Makes one folder, whose parent exists. */
export interface Mkdir extends AnyChange {
  readonly kind: 'mkdir';
  readonly path: string;
  readonly attributes?: Attributes | undefined;
}

/** Replaces a file or link that is at the path. */
export interface Link extends AnyChange {
  readonly kind: 'link';
  readonly path: string;
  readonly target: string;
  readonly hard?: boolean | undefined;
}

/** Removes a file, a link, or a folder with all that it holds. */
export interface Remove extends AnyChange {
  readonly kind: 'remove';
  readonly path: string;
  readonly backup?: boolean | undefined;
}

interface Run extends Command, AnyChange {
  readonly kind: 'run';
}

interface Send extends Request, AnyChange {
  readonly kind: 'request';
}

/** A statement for a database that the module is connected to. */
interface Statement extends AnyChange {
  readonly kind: 'statement';
  execute(): Promise<unknown>;
}

/** All that a module can do to a host. Yielding one marks the task as changed. */
export type Change = Write | SetAttributes | Mkdir | Link | Remove | Run | Send | Statement;

/** The driver's answer to a change. In check mode nothing was done, and it is empty. */
export interface Applied {
  readonly backupFile?: string;
  readonly command?: CommandResult;
  readonly response?: Response;
  /** What a statement's `execute` gave. */
  readonly answer?: unknown;
}

/** A part of a module's work, for `yield*`. */
export type Changes<Result = void> = AsyncGenerator<Change, Result, Applied>;
