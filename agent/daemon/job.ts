import { type ContentIndex, partHashes } from '#shared/wire/content.ts';
import type { Manifest } from '#shared/wire/manifest.ts';
import type { PlanResult, Progress, Report, Trigger } from '#shared/wire/report.ts';
import { Stored } from './state.ts';

/** The last manifest that was verified and whose blobs are all here. */
export const storedManifest: Stored<Manifest> = new Stored('manifest.json', 'fetched', ['sequence', 'schedule']);

/** One run, as the supervisor hands it to a worker. */
export interface Job {
  /** The id of its report. */
  readonly id: string;
  readonly host: string;
  readonly sequence: number;
  readonly revision: string;
  readonly content: ContentIndex;
  readonly trigger: Trigger;
  readonly check: boolean;
  /** The `towline converge` that it answers. */
  readonly converge?: string | undefined;
  /** The turn in a roll-out that it takes. */
  readonly admitted?: number | undefined;
  /** For a plan: its id, the content that is published, and whether it withholds new secrets. */
  readonly plan?:
    | { readonly id: string; readonly published: ContentIndex | null; readonly withholds: boolean }
    | undefined;
  /** For its report. */
  readonly warning?: string | undefined;
  readonly startedAt: number;
  readonly timeoutSeconds: number;
  /** The agent's proxy variables, which the worker passes to its lease holder and to no task. */
  readonly proxies: Readonly<Record<string, string>>;
}

/** What a run came to, in the form that the server takes. */
export type Letter = { readonly report: Report } | { readonly plan: PlanResult };

export type WorkerMessage = { readonly started: true } | { readonly progress: Progress } | { readonly done: Letter };

/** Equal for equal content. */
export function contentKey(content: ContentIndex): string {
  return partHashes(content)
    .map((hash) => hash.slice(0, 16))
    .join('');
}

/** The same without other hosts' values: a peer that changes its address makes no new revision. */
export function revisionKey(content: ContentIndex): string {
  return contentKey({ ...content, peers: '' });
}
