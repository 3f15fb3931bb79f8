import { VERSION } from '#shared/program.ts';
import type { Pause } from '#shared/wire/fields.ts';
import type { Schedule } from '#shared/wire/manifest.ts';
import { pendingTopics } from '../unattended/journal.ts';
import { Agent } from './agent.ts';
import { storedRunning } from './closing.ts';
import { retryWaitMs } from './decision.ts';
import type { LastRun } from './history.ts';
import { queuedNames } from './outbox.ts';
import { isAlive } from './processes.ts';
import { runTimes } from './schedule.ts';

/** What `agent status --json` prints. */
export interface LocalStatus {
  readonly host: string;
  readonly server: string;
  readonly version: string;
  readonly status: LastRun['outcome'] | 'running' | 'paused' | 'idle' | 'pending';
  readonly idle: string | null;
  /** The newest that has been pulled; the last that was run; the last that converged. */
  readonly revision: string | null;
  readonly attempted: string | null;
  readonly applied: string | null;
  readonly last_run: (Pick<LastRun, 'outcome' | 'check' | 'recap' | 'error'> & { readonly ended_at: string }) | null;
  readonly schedule: Schedule | null;
  readonly next_tick: string | null;
  readonly retry_in_seconds: number | null;
  readonly pause: Pause | null;
  readonly pending_handlers: readonly string[];
  readonly queued_reports: number;
}

/** From this host's own files; the server is not asked. */
export async function localStatus(): Promise<LocalStatus> {
  const agent = new Agent();
  const { host, url } = agent.client.identity;
  const situation = agent.situation();
  const { manifest, history, last, pause } = situation;
  const running = isAlive(storedRunning.read()?.worker ?? '');
  const [tick] =
    manifest?.content && manifest.schedule.mode !== 'on-change' ? await runTimes(manifest.schedule.cron, host) : [];
  const retry = retryWaitMs(situation);
  return {
    host,
    server: url,
    version: VERSION,
    status: running ? 'running' : pause ? 'paused' : manifest?.idle ? 'idle' : (last?.outcome ?? 'pending'),
    idle: manifest?.idle ?? null,
    revision: manifest?.revision ?? null,
    attempted: history.attempted?.revision ?? null,
    applied: history.applied?.revision ?? null,
    last_run: last
      ? {
          ended_at: new Date(last.endedAt).toISOString(),
          outcome: last.outcome,
          check: last.check,
          recap: last.recap,
          error: last.error,
        }
      : null,
    schedule: manifest?.schedule ?? null,
    next_tick: tick === undefined ? null : new Date(tick).toISOString(),
    retry_in_seconds: retry === undefined ? null : Math.ceil(retry / 1000),
    pause: pause ?? null,
    pending_handlers: pendingTopics(),
    queued_reports: queuedNames().length,
  };
}
