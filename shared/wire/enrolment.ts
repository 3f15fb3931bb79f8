import { X509Certificate } from 'node:crypto';
import { isIPv4 } from 'node:net';
import * as z from 'zod';
import { TowlineError } from '../source/error.ts';
import { Count, Credential, HostName, SignedDocument } from './fields.ts';
import { openDocument, type Signed } from './signed.ts';

/** The server's keys, as an agent pins them. A hand-over is the next Trust, signed with the key before it. */
export const Trust = z.object({
  serial: Count,
  signingKey: z.string(),
  /** Towline's own CA: DER in base64. */
  authority: z.string(),
});
export type Trust = z.infer<typeof Trust>;

function claimedSerial({ payload }: Signed): number {
  try {
    return Trust.parse(JSON.parse(payload)).serial;
  } catch {
    throw new TowlineError('The hand-over was refused: it cannot be read');
  }
}

/** Applies the hand-overs that are newer than what is trusted, oldest first. */
export function followHandOvers(trust: Trust, handOvers: readonly Signed[]): Trust {
  return handOvers.reduce((current, signed) => {
    if (claimedSerial(signed) <= current.serial) return current;
    return Trust.parse(openDocument('hand-over', signed, current.signingKey));
  }, trust);
}

/** The pinned CA as `node:tls` takes it. It signs for this server alone, so the name needs no check under it. */
export function authorityPem({ authority }: Pick<Trust, 'authority'>): string {
  return new X509Certificate(Buffer.from(authority, 'base64')).toString();
}

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host) || (isIPv4(host) && host.startsWith('127.'));
}

export const ServerUrl = z.url({ protocol: /^https?$/, abort: true }).refine((url) => {
  const { protocol, hostname } = new URL(url);
  return protocol === 'https:' || isLoopback(hostname);
}, 'plain HTTP works on loopback only');

export const Invitation = z.object({
  url: ServerUrl,
  /** `pinned`: the certificate comes from Towline's CA. `system`: it is checked by trust store and name. */
  tls: z.enum(['pinned', 'system']),
  trust: Trust,
  secret: z.string(),
  /** Null in a reusable join string: the host then gives its own name. */
  host: HostName.nullable(),
});
export type Invitation = z.infer<typeof Invitation>;

const PREFIX = 'towline1_';

export function formatJoinString(invitation: Invitation): string {
  return PREFIX + Buffer.from(JSON.stringify(invitation)).toString('base64url');
}

export function parseJoinString(text: string): Invitation {
  const joined = text.replace(/\s+/g, '');
  const hint = "Make one on the server with 'towline token HOST', and copy all of it.";
  if (!joined.startsWith(PREFIX)) throw new TowlineError('This is not a join string', { hint });
  try {
    return Invitation.parse(JSON.parse(Buffer.from(joined.slice(PREFIX.length), 'base64url').toString()));
  } catch {
    throw new TowlineError('The join string is damaged or cut short', { hint });
  }
}

/** The agent makes its own credential and stores it first, so a lost answer costs nothing. */
export const JoinRequest = z.object({ secret: z.string().max(200), host: HostName, credential: Credential });
export type JoinRequest = z.infer<typeof JoinRequest>;

export const JoinAnswer = z.object({ host: HostName, handOvers: z.array(SignedDocument) });
export type JoinAnswer = z.infer<typeof JoinAnswer>;

export const NewCredential = z.object({ credential: Credential });
