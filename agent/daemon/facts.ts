import { AGENT_ROUTES, MAX_FACTS_BYTES } from '#shared/wire/protocol.ts';
import { type Client, Refusal } from './client.ts';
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
  const body = { facts: await askProcess('facts') };
  // The server hangs up on a larger body, and that would look like a fault of the network.
  if (Buffer.byteLength(JSON.stringify(body)) > MAX_FACTS_BYTES)
    throw new Refusal(`It is larger than the limit of ${MAX_FACTS_BYTES / 2 ** 20} MiB`, 413);
  await client.call(AGENT_ROUTES.facts, { method: 'PUT', body });
  storedTold.write({ boot: bootId(), at: Date.now() });
}
