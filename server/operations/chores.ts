import type { Fleet } from '../fleet.ts';
import { onDuty } from '../hosts/leases.ts';
import { raiseAlerts } from './alerts.ts';
import { applyRetention } from './retention.ts';
import { countRuns } from './run-counts.ts';
import { deliverAlerts } from './webhook.ts';

/** In seconds. */
const DEFAULT_KEEP = 30 * 86_400;
const RETENTION_MS = 3_600_000;
/** A chore rests at least this many times as long as it last took, so a large fleet is looked over less often. */
const REST_FACTOR = 50;

type Chore = () => Promise<void>;

/** Makes a job that may be asked for at every tick run one at a time, and no more often than `least` milliseconds. */
function paced(least: number, job: Chore): Chore {
  let due = 0;
  return async () => {
    const began = Date.now();
    if (began < due) return;
    due = Number.POSITIVE_INFINITY;
    await job().finally(() => {
      due = Date.now() + Math.max(least, Math.min(30_000, REST_FACTOR * (Date.now() - began)));
    });
  };
}

/** What a server does by itself to be watched and to stay small. */
export function operationChores(
  fleet: Fleet,
  { alertWebhook, keep = DEFAULT_KEEP }: { alertWebhook?: string | undefined; keep?: number | undefined },
): Chore[] {
  const alert = (url: string): Promise<void> =>
    onDuty(fleet, 'alerts', async () => {
      await raiseAlerts(fleet, fleet.startedAt);
      await deliverAlerts(fleet, url);
    });
  return [
    paced(0, () => countRuns(fleet)),
    paced(RETENTION_MS, () => onDuty(fleet, 'retention', () => applyRetention(fleet, keep))),
    ...(alertWebhook ? [paced(0, () => alert(alertWebhook))] : []),
  ];
}
