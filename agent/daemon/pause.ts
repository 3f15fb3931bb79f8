import { messageOf } from '#shared/source/error.ts';
import type { Pause } from '#shared/wire/fields.ts';
import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import { Client } from './client.ts';
import { enrolledIdentity } from './identity.ts';
import { Stored } from './state.ts';

/** A pause made on the host, or null once it is lifted. It holds whether or not the server can be told. */
export const storedPause: Stored<Pause | null> = new Stored('pause.json', 'kept');
const storedSent = new Stored<Pause | null>('pause-sent.json', 'casual');

export function localPause(): Pause | undefined {
  const pause = storedPause.read();
  return pause && (pause.until === null || pause.until > Date.now()) ? pause : undefined;
}

export function describePause({ by, reason, until }: Pause): string {
  return `Paused by ${by}${until === null ? '' : ` until ${new Date(until).toISOString()}`}${reason ? `: ${reason}` : ''}`;
}

async function sendPause(client: Client, pause: Pause | null): Promise<void> {
  await client.call(AGENT_ROUTES.pause, { method: 'PUT', body: { pause } });
  storedSent.write(pause);
}

/** Tells the server if the local pause is not what it last heard. */
export async function reportPause(client: Client): Promise<void> {
  const pause = localPause() ?? null;
  if (JSON.stringify(pause) !== JSON.stringify(storedSent.read() ?? null)) await sendPause(client, pause);
}

/** Pauses this host, or with null resumes it. Gives why the server has not been told yet, if it has not. */
export async function pauseHere(pause: Pause | null): Promise<string | undefined> {
  const client = new Client(enrolledIdentity());
  storedPause.write(pause);
  return sendPause(client, pause).then(() => undefined, messageOf);
}
