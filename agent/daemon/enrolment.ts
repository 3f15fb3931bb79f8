import { randomBytes } from 'node:crypto';
import { chmodSync, mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { TowlineError } from '#shared/source/error.ts';
import { followHandOvers, JoinAnswer, type JoinRequest, parseJoinString } from '#shared/wire/enrolment.ts';
import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import { Client, understood } from './client.ts';
import { storedTold } from './facts.ts';
import { agentFolder } from './folder.ts';
import { type Identity, storedIdentity } from './identity.ts';
import { storedManifest } from './job.ts';
import { exclusively } from './lock.ts';
import { clearOutbox } from './outbox.ts';
import { Stored } from './state.ts';

/** The credential of the last attempt. Were its answer lost, the join string would be spent on it. */
const storedAttempt = new Stored<JoinRequest>('joining.json', 'durable');

function newCredential(): string {
  return randomBytes(32).toString('base64url');
}

interface JoinOptions {
  readonly name?: string | undefined;
  readonly force?: boolean | undefined;
}

export async function join(joinString: string, { name, force }: JoinOptions): Promise<Identity> {
  const { url, tls, trust, secret, host: invited } = parseJoinString(joinString);
  if (invited !== null && name !== undefined && name !== invited) {
    throw new TowlineError(`This join string is for ${invited}, not ${name}`);
  }
  const host = invited ?? name ?? hostname();
  mkdirSync(agentFolder(), { recursive: true, mode: 0o700 });
  chmodSync(agentFolder(), 0o700);

  return exclusively('pull', async () => {
    const before = storedIdentity.read();
    const elsewhere = before !== undefined && (before.host !== host || before.url !== url);
    if (elsewhere && !force) {
      throw new TowlineError(`This machine has already joined ${before.url} as ${before.host}`, {
        hint: 'Add --force to give up that identity.',
      });
    }
    const earlier = storedAttempt.read();
    const request =
      earlier?.secret === secret && earlier.host === host ? earlier : { secret, host, credential: newCredential() };
    storedAttempt.write(request);
    const proposed = { url, tls, trust, host, credential: request.credential };
    const answer = understood(
      JoinAnswer,
      await new Client(proposed).call(AGENT_ROUTES.join, { method: 'POST', body: request }),
    );
    const identity = { ...proposed, host: answer.host, trust: followHandOvers(trust, answer.handOvers) };
    // The sequence starts again, since the server may be a new one at the old address.
    storedManifest.remove();
    storedTold.remove();
    if (elsewhere) clearOutbox();
    storedIdentity.write(identity);
    return identity;
  });
}

/** The new credential is stored before the server hears of it, and the old one works until the new one is used. */
export async function rotateCredential(client: Client, asked: number): Promise<void> {
  const credential = client.identity.nextCredential ?? newCredential();
  storedIdentity.write({ ...client.identity, nextCredential: credential });
  await client.call(AGENT_ROUTES.credential, { method: 'PUT', body: { credential } });
  const identity = { ...client.identity, credential, nextCredential: undefined, rotated: asked };
  storedIdentity.write(identity);
  client.adopt(identity);
}
