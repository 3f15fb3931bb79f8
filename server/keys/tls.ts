import { readFile } from 'node:fs/promises';
import type { Server, ServerOptions } from 'node:https';
import { createSecureContext, type SecureContext } from 'node:tls';
import { messageOf, TowlineError } from '#shared/source/error.ts';
import { INTERNAL_NAME } from '../address.ts';
import type { Keyring } from './keyring.ts';

export interface CertificateFiles {
  readonly cert: string;
  readonly key: string;
}

/** What the server shows in a handshake: its own certificate, or the operator's. */
export class Tls {
  private readonly keys: Keyring;
  private readonly names: readonly string[];
  private readonly files: CertificateFiles | undefined;
  private own: SecureContext | undefined;

  constructor(keys: Keyring, names: readonly string[], files: CertificateFiles | undefined) {
    this.keys = keys;
    this.names = names;
    this.files = files;
  }

  async options(): Promise<ServerOptions> {
    const own = await this.keys.tlsIdentity(this.names);
    if (!this.files) return own;
    this.own = createSecureContext(own);
    try {
      const given = { cert: await readFile(this.files.cert), key: await readFile(this.files.key) };
      createSecureContext(given);
      return { ...given, SNICallback: (name, done) => done(null, name === INTERNAL_NAME ? this.own : undefined) };
    } catch (error) {
      throw new TowlineError(`The certificate ${this.files.cert} and its key cannot be used: ${messageOf(error)}`);
    }
  }

  /** Issues its own certificate anew and reads the operator's again. Open connections stay as they are. */
  async renew(server: Server): Promise<void> {
    server.setSecureContext(await this.options());
  }
}
