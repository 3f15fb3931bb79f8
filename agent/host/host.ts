import type { Stats } from 'node:fs';
import type { Request, Response } from './request.ts';

export type { Request, Response, Stats };

export interface Command {
  /** The program and its arguments. There is no shell, and no secret belongs here: use `stdin` or `env`. */
  readonly argv: readonly string[];
  readonly cwd?: string | undefined;
  /** Added to the task's environment. */
  readonly env?: Readonly<Record<string, string>> | undefined;
  readonly stdin?: string | Buffer | { readonly file: string } | undefined;
  readonly umask?: number | undefined;
  /** Output goes to this file of the scratch folder and not to `stdout`: for bytes, or for much. */
  readonly output?: string | undefined;
  /** Only a few lines of `stdout` matter, and none if they were cut short. Such a command starts 2 ms sooner. */
  readonly brief?: boolean | undefined;
}

export interface CommandResult {
  readonly rc: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** The machine as a module sees it: read-only, as the task's user, with the task's environment. */
export interface Host {
  readonly env: Readonly<Record<string, string>>;
  readonly uid: number;
  readonly umask: number;
  /** Aborted at the task's `timeout`. Commands and requests heed it by themselves. */
  readonly signal?: AbortSignal | undefined;
  /** Follows links. */
  exists(path: string): boolean;
  stat(path: string): Stats | undefined;
  lstat(path: string): Stats | undefined;
  /** Nothing if the file is not there. */
  read(path: string): Buffer | undefined;
  /** As `read`, for the system's own UTF-8 files. */
  readText(path: string): string | undefined;
  readLink(path: string): string | undefined;
  /**
   * Follows links as far as they lead; the end need not exist. For root it fails at a link that a user could have
   * planted, unless `anyLink` says that the result is only for show.
   */
  realPath(path: string, options?: { readonly anyLink?: boolean }): string;
  /** Whether the task's user may read (4), write (2) or execute (1) it. */
  can(path: string, access: number): boolean;
  /** A folder's entries, sorted; empty if it is not there. */
  list(path: string): string[];
  /** A file's bytes, piece by piece. */
  chunks(path: string): Iterable<Buffer>;
  /** Whether a regular file holds exactly these bytes. */
  holds(path: string, pieces: Iterable<Buffer>): boolean;
  /** A file's hex digest, streamed. */
  digest(path: string, algorithm: string): string;
  /** Looks on PATH and in the sbin folders. */
  which(program: string): string | undefined;
  /** Runs a command that changes nothing, in check mode too. */
  query(command: Command): Promise<CommandResult>;
  /**
   * As `query`, for a command that takes paths as its last arguments, but run only when its lines are first read or
   * just before the host changes. Other tasks' paths may have lines there too. A command that fails gives none.
   */
  queryLater(argv: readonly string[], path: string): () => readonly string[];
  /** Sends a request that changes nothing, in check mode too. */
  fetch(request: Request): Promise<Response>;
  /** A private folder that is deleted when the task ends. */
  scratch(): string;
  /** A new, empty folder in the scratch folder. */
  stageFolder(): string;
  /** Puts bytes in a new file of the scratch folder, and gives its path. */
  stage(content: string | Buffer, name?: string): string;
  /** Says that the task keeps this path in a given state, so an agent watches it. The `ensure` functions do. */
  manages(path: string): void;
  /** Keeps a reading across tasks until a change could outdate it: any command, or a write to one of `paths`. */
  cached<T>(key: string, paths: readonly string[], read: () => T): T;
}
