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
  string | Buffer | { readonly file: string } | { readonly size: number; open(): AsyncIterable<Buffer> };

export interface Write {
  readonly kind: 'write';
  readonly path: string;
  readonly content: Content;
  readonly attributes?: Attributes | undefined;
  /** A command with `%s` for the candidate file. */
  readonly validate?: string | undefined;
  readonly backup?: boolean | undefined;
  readonly unsafeWrites?: boolean | undefined;
}

export interface SetAttributes {
  readonly kind: 'attributes';
  readonly path: string;
  readonly attributes: Attributes;
  readonly follow?: boolean | undefined;
  /** Seconds since the epoch. */
  readonly times?: { readonly access?: number | undefined; readonly modification?: number | undefined };
}

export interface Mkdir {
  readonly kind: 'mkdir';
  readonly path: string;
  readonly attributes?: Attributes | undefined;
}

export interface Link {
  readonly kind: 'link';
  readonly path: string;
  readonly target: string;
  readonly hard?: boolean | undefined;
}

export interface Remove {
  readonly kind: 'remove';
  readonly path: string;
  readonly backup?: boolean | undefined;
}

export interface Run extends Command {
  readonly kind: 'run';
  readonly diff?: Diff | undefined;
}

export interface Send extends Request {
  readonly kind: 'request';
}

/** All that a module can do to a host. Yielding one marks the task as changed. */
export type Change = Write | SetAttributes | Mkdir | Link | Remove | Run | Send;

/** The driver's answer to a change. In check mode nothing was done, and it is empty. */
export interface Applied {
  readonly backupFile?: string;
  readonly command?: CommandResult;
  readonly response?: Response;
}

/** A part of a module's work, for `yield*`. */
export type Changes<Result = void> = AsyncGenerator<Change, Result, Applied>;
