import { X509Certificate } from 'node:crypto';

/** Who is at the keyboard, as the command tells it. The server's own machine has one token for all its users. */
export const USER_HEADER = 'towline-user';

const FORM = /^tlo_([\w-]{43})(?:\.([0-9a-f]{64}))?$/;

export function fingerprintOf(certificate: string): string {
  return new X509Certificate(certificate).fingerprint256.replaceAll(':', '').toLowerCase();
}

/** The token also pins the server's own CA, if that is what clients will see, so it and a URL are all that they need. */
export function formatOperatorToken(secret: string, authority: string | undefined): string {
  return `tlo_${secret}${authority ? `.${fingerprintOf(authority)}` : ''}`;
}

export function parseOperatorToken(token: string): { secret: string; fingerprint: string | undefined } | undefined {
  const [, secret, fingerprint] = FORM.exec(token.trim()) ?? [];
  return secret === undefined ? undefined : { secret, fingerprint };
}
