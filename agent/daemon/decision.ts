import { randomUUID } from 'node:crypto';
import type { Pause } from '#shared/wire/fields.ts';
import type { Manifest } from '#shared/wire/manifest.ts';
import type { Trigger } from '#shared/wire/report.ts';
import { proxyVariables } from './environment.ts';
import type { History, LastRun } from './history.ts';
import { contentKey, type Job } from './job.ts';
import { describePause } from './pause.ts';

/** Why the agent looks whether to run. A new manifest needs no occasion: it speaks for itself. */
export type Occasion = Extract<Trigger, 'schedule' | 'drift' | 'boot' | 'manual' | 'retry'>;

export interface Situation {
  readonly manifest: Manifest | undefined;
  readonly history: History;
  readonly last: LastRun | undefined;
  readonly pause: Pause | undefined;
  readonly boot: string;
  readonly now: number;
}

/** As long as a timer can wait. A timeout of 0 asks for it. */
const LONGEST_RUN_SECONDS = 2_000_000;

export type Decision = { readonly job: Job } | { readonly rest: string };

/** How much of the delay before a retry is left. A clock that was set back cannot stretch it. */
export function retryWaitMs({ history, last, now }: Pick<Situation, 'history' | 'last' | 'now'>): number | undefined {
  if (!history.retry) return undefined;
  return last && last.endedAt <= now ? Math.max(0, last.endedAt + history.retry.seconds * 1000 - now) : 0;
}

function jobBasis(
  { host, sequence, schedule }: Manifest,
  now: number,
): Omit<Job, 'revision' | 'content' | 'trigger' | 'check'> {
  return {
    id: randomUUID(),
    host,
    sequence,
    startedAt: now,
    timeoutSeconds: Math.min(schedule.timeoutSeconds || LONGEST_RUN_SECONDS, LONGEST_RUN_SECONDS),
    proxies: proxyVariables(),
  };
}

/** A plan changes nothing, so a paused host answers it too. */
export function planJob({ manifest, history, now }: Situation): Job | undefined {
  if (!manifest?.plan || manifest.plan.id === history.plan) return undefined;
  const { id, revision, content, withholds } = manifest.plan;
  return {
    ...jobBasis(manifest, now),
    revision,
    content,
    trigger: 'manual',
    check: true,
    plan: { id, published: manifest.content, withholds },
  };
}

export function decide(situation: Situation, occasion: Occasion | undefined): Decision {
  const { manifest, history, last, pause, boot, now } = situation;
  if (!manifest) return { rest: 'No manifest has been pulled yet' };
  const { content, revision, schedule } = manifest;
  if (!content || !revision) return { rest: `Nothing to run: ${manifest.idle ?? 'nothing is published'}` };
  if (pause) return { rest: describePause(pause) };
  if (history.reboot?.boot === boot) return { rest: 'Waiting for the host to reboot' };

  const check = schedule.mode === 'audit';
  const converge = manifest.converge !== null && manifest.converge !== history.converge ? manifest.converge : undefined;
  const admitted = manifest.admitted === history.admitted ? undefined : manifest.admitted;
  const run = (trigger: Trigger): Decision => ({
    job: { ...jobBasis(manifest, now), revision, content, trigger, check, converge, admitted },
  });
  const { attempted } = history;
  if (converge) return run('converge');
  if (attempted?.content !== contentKey(content)) return run(attempted?.revision === revision ? 'peers' : 'revision');
  if (attempted.check !== check || admitted) return run('revision');
  if (history.reboot) return run('boot');
  if (occasion === 'manual') return run(occasion);
  if (occasion === undefined) return { rest: 'Nothing is new' };

  const wait = retryWaitMs(situation);
  if (wait) return { rest: `The last run of this content failed; the next try is in ${Math.ceil(wait / 1000)} s` };
  if (wait === 0) return run('retry');
  if (schedule.mode === 'on-change' && last?.outcome === 'converged')
    return { rest: 'Nothing is new, and the mode is on-change' };
  return run(occasion);
}
