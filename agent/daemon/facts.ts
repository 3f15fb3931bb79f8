import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import type { Client } from './client.ts';
import { askProcess } from './environment.ts';
import { bootId } from './processes.ts';
import { Stored } from './state.ts';

const HOUR_MS = 3_600_000;

/** When the server last got this host's facts. Removing it has them sent again. */
export const storedTold: Stored<{ boot: string; at: number }> = new Stored('facts-sent.json', 'casual');

/** Why the server would not take them. Reports pass it on, since other hosts may be waiting for those facts. */
export const storedFactsRefusal: Stored<string> = new Stored('facts-refused.json', 'casual');

/** Sends a full set if none has gone since the boot, or for an hour. */
export async function reportFacts(client: Client): Promise<void> {
  const told = storedTold.read();
  if (told?.boot === bootId() && Math.abs(Date.now() - told.at) < HOUR_MS) return;
  await client.call(AGENT_ROUTES.facts, { method: 'PUT', body: { facts: await askProcess('facts') } });
  storedTold.write({ boot: bootId(), at: Date.now() });
}
