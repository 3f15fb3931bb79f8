import type { Project } from '../project/project.ts';
import type { Position } from '../source/position.ts';
import type { Raw, Value } from '../values/value.ts';

/** The variables in force at one point of a run. */
export interface Variables {
  get(name: string): Raw | undefined;
  names(): Iterable<string>;
  /** Where the winning definition was written, for "did you mean". */
  origin?(name: string): Position | undefined;
}

/**
 * What lies beyond the project. `apply` answers from this machine, an agent from its manifest, and the server refuses.
 * Every lookup, filter and test that looks outside the project goes through here.
 */
export interface Outside {
  env(name: string): Value | undefined;
  /** Captured at publish, where it often holds a token. */
  readonly envIsSecret?: boolean;
  /** Runs a shell command in a folder, for `pipe` and `lines`. */
  pipe(command: string, folder: string): { rc: number; stdout: string };
  url(url: string, options: Readonly<Record<string, Value>>): string;
  /** The content of a `password` lookup's file. `update` gets what is stored, if anything, and gives what to store. */
  passwordFile(path: string, update: (stored: string | undefined) => string): string;
  /** A user's home folder, for `expanduser`. An empty name is the user that Towline runs as. */
  home(user: string): string | undefined;
  /** For the path tests (`is file`, `is link`) and `realpath`. */
  inspect(path: string): PathFacts | undefined;
}

export interface PathFacts {
  readonly kind: 'file' | 'directory' | 'other' | 'broken link';
  readonly isLink: boolean;
  readonly isMount: boolean;
  readonly realPath: string;
  /** Device and inode. */
  readonly identity: string;
}

/** Everything but variables that evaluating a template depends on. */
export interface TemplateSetting {
  readonly project: Project;
  readonly outside: Outside;
  /** A setting of ansible.cfg by its `ansible-config` name, such as ALLOW_BROKEN_CONDITIONALS. */
  config(name: string): Value | undefined;
  /** The names of the inventory's hosts that match a pattern. */
  matchHosts(pattern: string): string[];
  /** Folders that relative files are sought in, nearest first: roles, the task's file, the playbook. */
  readonly searchPath: readonly string[];
  /** Called whenever evaluation reads a secret, with what it read. */
  onSecret(value: Raw): void;
  warn(message: string, at?: Position): void;
}

/** The template module's options. A `#jinja2:` header in the file overrides them. */
export interface RenderOptions {
  readonly trimBlocks?: boolean | undefined;
  readonly lstripBlocks?: boolean | undefined;
  readonly newline?: string | undefined;
  readonly blockStart?: string | undefined;
  readonly blockEnd?: string | undefined;
  readonly variableStart?: string | undefined;
  readonly variableEnd?: string | undefined;
  readonly commentStart?: string | undefined;
  readonly commentEnd?: string | undefined;
  /** The file as the task names it, for `template_path`. */
  readonly name?: string | undefined;
  /** For `template_destpath`. */
  readonly destination?: string | undefined;
}
