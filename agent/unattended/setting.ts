import { asList } from '#shared/playbook/keywords.ts';
import type { Play } from '#shared/playbook/model.ts';
import { sourceOf } from '#shared/values/value.ts';
import type { Scopes } from '#shared/variables/scopes.ts';
import type { Content } from '#shared/wire/content.ts';
import type { History } from '../daemon/history.ts';
import type { Job } from '../daemon/job.ts';

/** The run that the safeguards watch over. */
export interface Setting {
  readonly job: Job;
  readonly content: Content;
  /** The project's folder. */
  readonly root: string;
  /** The job's `revisionKey`. */
  readonly revision: string;
  /** As it stands at the start of this run. */
  readonly history: History;
  readonly scopes: Scopes;
  readonly plays: readonly Play[];
  readonly playKeys: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
  warn(message: string): void;
}

/** Names each play so that a later revision, in which it may have moved, knows it again. */
export function keysOf(plays: readonly Play[]): string[] {
  const names = plays.map(
    ({ keywords }) => sourceOf(keywords.get('name')) ?? asList(keywords.get('hosts')).map(sourceOf).join(),
  );
  return names.map((name, index) => `${name}#${names.slice(0, index).filter((other) => other === name).length}`);
}
