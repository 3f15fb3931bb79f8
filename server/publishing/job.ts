import type { ContentIndex } from '#shared/wire/content.ts';
import type { Schedule } from '#shared/wire/manifest.ts';
import type { Topic } from '../reports/reported.ts';
import type { SecretUse } from '../scope/seam.ts';

/** No machine has this folder, so a path that starts with it can only mean the project. */
export const REVISION_ROOT = '/.towline/revision/project';

/** A message with its paths as the project's author knows them. */
export function withoutRoot(text: string, root: string = REVISION_ROOT): string {
  return text.replaceAll(`${root}/`, '').replaceAll(`:${root}`, ':.');
}

/** What the evaluating process is asked: to make hosts' shares of one snapshot. */
export interface Job {
  /** Its hash. */
  readonly snapshot: string;
  readonly hosts: readonly string[];
  /** Also every host of the inventory. */
  readonly whole: boolean;
  /** For a plan, the secrets that each host has already. It gets no other, and no new password is kept. */
  readonly held?: ReadonlyMap<string, readonly string[]>;
}

export interface ShareBody {
  readonly content: ContentIndex | null;
  readonly schedule: Schedule;
  readonly secrets: readonly SecretUse[];
}

export interface MadeShare {
  readonly host: string;
  /** A ShareBody, as JSON. */
  readonly body: string;
  /** What a run depends on. */
  readonly essence: string;
  readonly plays: string | null;
  readonly mode: Schedule['mode'];
  readonly period: number;
}

export interface Evaluation {
  /** A StoredLayout, as JSON. */
  readonly layout: string;
  readonly overrides: readonly string[];
  readonly shares: readonly MadeShare[];
  readonly watched: readonly Topic[];
  readonly warnings: readonly string[];
}

export type Verdict = { readonly evaluation: Evaluation } | { readonly refusal: string };

/** What that process asks of the server, waiting for each answer. */
export interface Services {
  read(hash: string, atLeast?: number): Buffer;
  store(contents: Map<string, Buffer>): void;
  topic(topic: Topic): [string, string][];
  passwords(): Map<string, string>;
  /** Gives what is stored afterwards, which is another's if the file no longer held `before`. */
  keepPassword(path: string, before: string | undefined, content: string): string;
}
