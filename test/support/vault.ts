import { encrypt } from '#shared/vault/cipher.ts';

/** The first release's stored database is under this password too. */
export const PASSWORD = 'correct horse battery';

export const vaulted = (text) => encrypt(Buffer.from(text), { label: 'default', password: Buffer.from(PASSWORD) });
