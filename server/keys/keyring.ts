import { createPrivateKey, generateKeyPairSync, type KeyObject, randomBytes, X509Certificate } from 'node:crypto';
import type { Trust } from '#shared/wire/enrolment.ts';
import { type Purpose, publicKeyText, type Signed, signDocument } from '#shared/wire/signed.ts';
import { audit } from '../access/audit.ts';
import type { Seal } from '../store/seal.ts';
import { readSetting, writeSetting } from '../store/settings.ts';
import type { Store } from '../store/store.ts';
import { certifyAuthority, certifyServer, type Holder, newTlsKey } from './certificates.ts';

/** Only the newest private keys are kept. The lists lead from the first generation to this one. */
interface Keys {
  readonly trust: Trust;
  readonly signingKey: string;
  readonly authority: Holder;
  readonly serverKey: string;
  readonly authorities: readonly string[];
  readonly crossCertificates: readonly string[];
  readonly handOvers: readonly Signed[];
}

async function nextKeys(old?: Keys): Promise<Keys> {
  const { privateKey } = generateKeyPairSync('ed25519');
  const authority = { name: `Towline CA ${randomBytes(4).toString('hex')}`, key: newTlsKey() };
  const certificate = await certifyAuthority(authority);
  const trust = {
    serial: (old?.trust.serial ?? 0) + 1,
    signingKey: publicKeyText(privateKey),
    authority: new X509Certificate(certificate).raw.toString('base64'),
  };
  return {
    trust,
    signingKey: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
    authority,
    serverKey: newTlsKey(),
    authorities: [...(old?.authorities ?? []), certificate],
    crossCertificates: old ? [...old.crossCertificates, await certifyAuthority(authority, old.authority)] : [],
    handOvers: old ? [...old.handOvers, signDocument('hand-over', trust, createPrivateKey(old.signingKey))] : [],
  };
}

/** The signing key and the CA, which all replicas share. */
export class Keyring {
  private readonly store: Store;
  private readonly seal: Seal;
  private keys: Keys;
  private signer: KeyObject;

  private constructor(store: Store, seal: Seal, keys: Keys) {
    this.store = store;
    this.seal = seal;
    this.keys = keys;
    this.signer = createPrivateKey(keys.signingKey);
  }

  static async open(store: Store, seal: Seal): Promise<Keyring> {
    const keys = await store.write(async (db) => {
      const found = (await readSetting<Keys>(db, seal, 'keys')) ?? (await nextKeys());
      await writeSetting(db, seal, 'keys', found);
      return found;
    });
    return new Keyring(store, seal, keys);
  }

  get trust(): Trust {
    return this.keys.trust;
  }

  /** Each CA that this server has had, oldest first, in PEM. Its certificate chains to all of them. */
  get authorities(): readonly string[] {
    return this.keys.authorities;
  }

  /** What brings an agent from the keys of this serial to the present ones. */
  handOversAfter(serial: number): Signed[] {
    return this.keys.handOvers.slice(Math.max(0, serial - 1));
  }

  sign(purpose: Purpose, document: object): Signed {
    return signDocument(purpose, document, this.signer);
  }

  /** The key is the same on every replica, and until the next rotation. */
  async tlsIdentity(names: readonly string[]): Promise<{ key: string; cert: string }> {
    const { serverKey, authority, crossCertificates } = this.keys;
    return {
      key: serverKey,
      cert: [await certifyServer(serverKey, authority, names), ...crossCertificates.toReversed()].join(''),
    };
  }

  get serverKey(): string {
    return this.keys.serverKey;
  }

  async reload(): Promise<void> {
    const keys = await readSetting<Keys>(this.store.db, this.seal, 'keys');
    if (!keys || keys.trust.serial <= this.trust.serial) return;
    [this.keys, this.signer] = [keys, createPrivateKey(keys.signingKey)];
  }

  /** Stores new keys and gives their serial. Each replica, this one too, takes them up when it is signalled. */
  async rotate(actor: string): Promise<number> {
    const serial = await this.store.write(async (db) => {
      const keys = await nextKeys(await readSetting<Keys>(db, this.seal, 'keys'));
      await writeSetting(db, this.seal, 'keys', keys);
      await audit(db, actor, 'rotate keys', `generation ${keys.trust.serial}`);
      return keys.trust.serial;
    });
    this.store.signal({ kind: 'keys' });
    return serial;
  }
}
