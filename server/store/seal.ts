import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes, scryptSync } from 'node:crypto';
import { TowlineError } from '#shared/source/error.ts';
import type { Store } from './store.ts';

const NONCE = 12;
const TAG = 16;

/** Encrypts what is stored. `place` binds each ciphertext to its row, so rows cannot be swapped. */
export class Seal {
  private readonly cipherKey: Buffer;
  private readonly nameKey: Buffer;

  constructor(key: Buffer) {
    this.cipherKey = Buffer.from(hkdfSync('sha256', key, '', 'cipher', 32));
    this.nameKey = Buffer.from(hkdfSync('sha256', key, '', 'names', 32));
  }

  close(plain: Buffer | string, place: string): Buffer {
    const nonce = randomBytes(NONCE);
    const cipher = createCipheriv('aes-256-gcm', this.cipherKey, nonce).setAAD(Buffer.from(place));
    return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  }

  open(sealed: Buffer, place: string): Buffer {
    const decipher = createDecipheriv('aes-256-gcm', this.cipherKey, sealed.subarray(0, NONCE), { authTagLength: TAG });
    decipher.setAAD(Buffer.from(place)).setAuthTag(sealed.subarray(-TAG));
    const plain = decipher.update(sealed.subarray(NONCE, -TAG));
    decipher.final();
    return plain;
  }

  closeJson(value: unknown, place: string): Buffer {
    return this.close(JSON.stringify(value), place);
  }

  openJson<T>(sealed: Buffer, place: string): T {
    return JSON.parse(this.open(sealed, place).toString());
  }

  /** Stands for a text in the database, where a plain hash would let a short secret be guessed. */
  name(text: string): string {
    return createHmac('sha256', this.nameKey).update(text).digest('base64url').slice(0, 24);
  }
}

/** Marks the wrap that anyone who has the database can open. */
const OPEN = 'open';

function wrapping(secret: Buffer, salt: string): Seal {
  return new Seal(scryptSync(secret, salt, 32));
}

function unwrap(secret: Buffer, { salt, wrapped }: { salt: string; wrapped: Buffer }): Buffer | undefined {
  try {
    return wrapping(secret, salt).open(wrapped, 'data key');
  } catch {
    return undefined;
  }
}

/**
 * The data key is stored only wrapped: by this machine's key file, and by each vault password. So a new replica needs
 * just the vault password, and a new vault password needs just the key file. Replicas with no vault password have no
 * secret in common, and their database guards the key by itself.
 */
export async function openSeal(store: Store, keyFile: Buffer, passwords: readonly Buffer[]): Promise<Seal> {
  const shared = passwords.length === 0 && store.dialect === 'postgres';
  const own = `file ${new Seal(keyFile).name('wrap')}`;
  const key = await store.write(async (db) => {
    const wraps = await db.selectFrom('key_wraps').selectAll().execute();
    let found: Buffer | undefined = wraps.length === 0 ? randomBytes(32) : undefined;
    for (const wrap of wraps.sort((a, b) => Number(b.id === own) - Number(a.id === own))) {
      const secrets = wrap.id.startsWith('vault')
        ? passwords
        : { [own]: [keyFile], [OPEN]: [Buffer.from(OPEN)] }[wrap.id];
      for (const secret of secrets ?? []) found ??= unwrap(secret, wrap);
    }
    if (!found) {
      throw new TowlineError('The database is encrypted with a key that this server lacks', {
        hint: 'Give the vault password that its first server had, or copy data.key from that server.',
      });
    }
    const wanted = new Map([[own, keyFile]]);
    for (const password of passwords) wanted.set(`vault ${new Seal(found).name(password.toString('hex'))}`, password);
    if (shared && wraps.length === 0) wanted.set(OPEN, Buffer.from(OPEN));
    for (const [id, secret] of wanted) {
      if (wraps.some((wrap) => wrap.id === id)) continue;
      const salt = randomBytes(16).toString('hex');
      await db
        .insertInto('key_wraps')
        .values({ id, salt, wrapped: wrapping(secret, salt).close(found, 'data key') })
        .execute();
    }
    const retired = wraps.filter(({ id }) => passwords.length > 0 && !id.startsWith('file') && !wanted.has(id));
    for (const { id } of retired) await db.deleteFrom('key_wraps').where('id', '=', id).execute();
    return found;
  });
  return new Seal(key);
}
