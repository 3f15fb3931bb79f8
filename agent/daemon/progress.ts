import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import type { Progress } from '#shared/wire/report.ts';
import type { Client } from './client.ts';
import type { Job } from './job.ts';

/** A host on a timer holds no poll open, and would count as silent in a long run. */
const HEARTBEAT_MS = 60_000;

/** Passes a run's progress on once a minute, and as fast as the server takes it if an operator may be watching. */
export function progressSender(client: Client, { trigger, plan }: Job, online: boolean): (progress: Progress) => void {
  const isWatched = online && ['revision', 'converge'].includes(trigger);
  let due = isWatched ? 0 : performance.now() + HEARTBEAT_MS;
  return (body) => {
    if (plan || performance.now() < due) return;
    due = performance.now() + HEARTBEAT_MS;
    client.call(AGENT_ROUTES.progress, { method: 'POST', body }).then(
      (answer) => {
        if (isWatched && (answer as { wanted?: unknown } | undefined)?.wanted === true) due = 0;
      },
      () => {},
    );
  };
}
