import { messageOf, TowlineError } from '#shared/source/error.ts';
import type { Fleet } from '../fleet.ts';

const TIMEOUT_MS = 10_000;
const FIRST_DELAY_MS = 2000;
const LONGEST_DELAY_MS = 300_000;
const GIVE_UP_MS = 86_400_000;

/** The address is itself a credential, so no message repeats it. */
export function parseWebhook(given: string | undefined): string | undefined {
  if (!given || (URL.canParse(given) && /^https?:/i.test(given))) return given || undefined;
  throw new TowlineError("The alert webhook's address must be an http:// or https:// URL");
}

/** Gives why it was not taken, if it was not. */
async function post(url: string, body: string, stopping: AbortSignal): Promise<string | undefined> {
  const { EnvHttpProxyAgent, request } = await import('undici');
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });
  try {
    const headers = { 'content-type': 'application/json' };
    const answer = await request(url, { method: 'POST', headers, body, dispatcher, signal: stopping });
    await answer.body.dump();
    return answer.statusCode < 300 ? undefined : `it answered ${answer.statusCode}`;
  } catch (error) {
    return messageOf(error);
  } finally {
    await dispatcher.destroy();
  }
}

/** Sends the queued alerts in order. One that is not taken holds back those after it, for at most a day. */
export async function deliverAlerts({ store, log, stopping }: Fleet, url: string): Promise<void> {
  while (!stopping.aborted) {
    const alert = await store.db.selectFrom('alert_queue').selectAll().orderBy('id').limit(1).executeTakeFirst();
    if (!alert || alert.next_at > Date.now()) return;
    const reason = await post(url, alert.body, stopping);
    const retries = reason !== undefined && Date.now() - alert.created_at < GIVE_UP_MS;
    if (retries) log.warn({ reason }, 'an alert will be sent again');
    else if (reason !== undefined) log.warn({ reason, alert: JSON.parse(alert.body) }, 'an alert was given up');
    const next_at = Date.now() + Math.min(LONGEST_DELAY_MS, FIRST_DELAY_MS * 2 ** alert.attempts);
    await store.write(async (db) => {
      if (retries)
        await db
          .updateTable('alert_queue')
          .set({ attempts: alert.attempts + 1, next_at })
          .where('id', '=', alert.id)
          .execute();
      else await db.deleteFrom('alert_queue').where('id', '=', alert.id).execute();
    });
  }
}
