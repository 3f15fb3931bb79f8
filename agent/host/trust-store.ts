import { existsSync } from 'node:fs';

/** Node carries its own list of authorities, which lacks those that the host's owner has added. */
const TRUST_STORES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
];

/** The file of the authorities that this host trusts. */
export function trustStore(env: Readonly<Record<string, string | undefined>>): string | undefined {
  return env.SSL_CERT_FILE ?? TRUST_STORES.find((store) => existsSync(store));
}
