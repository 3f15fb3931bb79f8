import { TowlineError } from '#shared/source/error.ts';
import type { Invitation } from '#shared/wire/enrolment.ts';
import { Stored } from './state.ts';

/** Who this host is, and which server it trusts. */
export interface Identity extends Pick<Invitation, 'url' | 'tls' | 'trust'> {
  readonly host: string;
  readonly credential: string;
  /** A new credential that the server may or may not have heard of yet. */
  readonly nextCredential?: string | undefined;
  /** The last request for a new credential that was answered. */
  readonly rotated?: number | undefined;
}

export const storedIdentity: Stored<Identity> = new Stored('identity.json', 'durable', [
  'url',
  'trust',
  'host',
  'credential',
]);

export function enrolledIdentity(): Identity {
  const identity = storedIdentity.read();
  if (identity) return identity;
  throw new TowlineError('This host has not joined a fleet', {
    hint: "Run 'towline token HOST' on the server, then 'towline agent join STRING' here.",
  });
}
