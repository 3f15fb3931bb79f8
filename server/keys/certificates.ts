import { createPrivateKey, createPublicKey, generateKeyPairSync, randomBytes, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
// The library needs this to be loaded first.
import 'reflect-metadata/lite';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY = 86_400_000;
/** A host whose clock is behind must not be locked out. */
const BACKDATED_DAYS = 30;
const AUTHORITY_DAYS = 30 * 365;
/** Apple's systems refuse a server certificate that lasts more than 825 days. */
const SERVER_DAYS = 730;

x509.cryptoProvider.set(webcrypto as Parameters<typeof x509.cryptoProvider.set>[1]);

/** A name, and a private key in PEM. */
export interface Holder {
  readonly name: string;
  readonly key: string;
}

export function newTlsKey(): string {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: ALGORITHM.namedCurve });
  return privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

function publicHalf({ key }: Holder): x509.PublicKey {
  return new x509.PublicKey(createPublicKey(key).export({ type: 'spki', format: 'der' }));
}

async function certify(subject: Holder, issuer: Holder, days: number, extensions: x509.Extension[]): Promise<string> {
  const signer = createPrivateKey(issuer.key).export({ type: 'pkcs8', format: 'der' });
  const certificate = await x509.X509CertificateGenerator.create({
    serialNumber: `01${randomBytes(15).toString('hex')}`,
    subject: `CN=${subject.name}`,
    issuer: `CN=${issuer.name}`,
    notBefore: new Date(Date.now() - BACKDATED_DAYS * DAY),
    notAfter: new Date(Date.now() + days * DAY),
    publicKey: publicHalf(subject),
    signingKey: await webcrypto.subtle.importKey('pkcs8', signer, ALGORITHM, false, ['sign']),
    signingAlgorithm: ALGORITHM,
    extensions: [
      ...extensions,
      await x509.SubjectKeyIdentifierExtension.create(publicHalf(subject)),
      await x509.AuthorityKeyIdentifierExtension.create(publicHalf(issuer)),
    ],
  });
  return `${certificate.toString('pem')}\n`;
}

/** Signed by itself, or by the CA before it for clients that still pin that one. */
export function certifyAuthority(authority: Holder, issuer: Holder = authority): Promise<string> {
  return certify(authority, issuer, AUTHORITY_DAYS, [
    new x509.BasicConstraintsExtension(true, undefined, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
  ]);
}

export function certifyServer(key: string, authority: Holder, names: readonly string[]): Promise<string> {
  return certify({ name: 'Towline server', key }, authority, SERVER_DAYS, [
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    new x509.SubjectAlternativeNameExtension(names.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }))),
  ]);
}
