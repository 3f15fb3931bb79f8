import type { MessagePort } from 'node:worker_threads';
import type { ContentIndex } from '#shared/wire/content.ts';
import type { Schedule } from '#shared/wire/manifest.ts';
import type { Topic } from '../reports/reported.ts';
import type { SecretUse } from '../scope/seam.ts';

/** What the evaluating thread is asked: to make hosts' shares of one snapshot. */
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

/** What the thread asks of the server, waiting for each answer. */
export interface Services {
  read(hash: string, atLeast?: number): Uint8Array;
  store(contents: Map<string, Uint8Array>): void;
  topic(topic: Topic): [string, string][];
  passwords(): Map<string, string>;
  /** Gives what is stored afterwards, which is another's if the file no longer held `before`. */
  keepPassword(path: string, before: string | undefined, content: string): string;
}

export interface ThreadData {
  readonly calls: MessagePort;
  /** Set to 1 when an answer is ready. */
  readonly answered: Int32Array;
  readonly vaultKeys: readonly { readonly label: string; readonly password: Uint8Array }[];
}

/** A Buffer crosses between threads as a plain Uint8Array. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
