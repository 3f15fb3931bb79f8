import { resolve } from 'node:path';
import { decodeText, encodeText } from '../python/codecs.ts';
import { str } from '../python/repr.ts';
import { expectString, truthy } from '../python/types.ts';
import { TowlineError, Unsupported } from '../source/error.ts';
import { callPlugin, type Plugin, plugin, type Registry } from '../templating/plugin.ts';
import { LazyDict } from '../values/lazy.ts';
import { isDict, type Raw, Secret, type Value } from '../values/value.ts';
import { encrypt, type VaultKey } from '../vault/cipher.ts';
import { isVault } from '../vault/format.ts';
import { unlock, VaultValue } from '../vault/vault.ts';

function vaultKey(secret: Value, label: Value = 'filter_default'): VaultKey {
  return { label: str(label), password: Buffer.from(expectString(secret, 'the secret')) };
}

export const VAULT_FILTERS: Registry<Plugin> = {
  vault: plugin(['secret', 'salt?', 'vault_id?', 'wrap_object?'], (text, secret, salt = null, label, wrap = false) => {
    if (truthy(wrap)) {
      throw new Unsupported('wrap_object is not supported', { hint: "Write '!vault |' before the indented text." });
    }
    if (salt === '') throw new TowlineError('the salt is empty');
    const plain = encodeText(expectString(text, 'what is encrypted'));
    return encrypt(plain, vaultKey(secret, label), salt === null ? undefined : Buffer.from(str(salt)));
  }),

  unvault: callPlugin(['secret', 'vault_id?'], ({ templar }, input, secret, label) => {
    const text = expectString(input, 'the vault');
    if (!isVault(text)) return text;
    const plain = decodeText(unlock(text, [vaultKey(secret, label)]).plain);
    templar.setting.onSecret(plain);
    return plain;
  }),
};

/** Text does not remember where it came from, so this seeks a `!vault` value that has the same content. */
function holdsVaultOf(raw: Raw | undefined, text: string): boolean {
  if (raw instanceof LazyDict) return false;
  if (isDict(raw) || Array.isArray(raw)) return [...raw.values()].some((member) => holdsVaultOf(member, text));
  try {
    return raw instanceof VaultValue ? raw.open() === text : raw instanceof Secret && holdsVaultOf(raw.open(), text);
  } catch {
    // What cannot be opened is not where the text came from.
    return false;
  }
}

export const VAULT_TESTS: Registry<Plugin> = {
  vault_encrypted: callPlugin([], ({ templar: { variables }, written }, value) => {
    if (typeof value !== 'string' || typeof written === 'string') return false;
    return [...variables.names()].some((name) => holdsVaultOf(variables.get(name), value));
  }),

  vaulted_file: callPlugin([], ({ templar }, path) => {
    const { project } = templar.setting;
    const file = resolve(expectString(path, 'the path'));
    if (project.files.kind(file) !== 'file') throw new TowlineError(`there is no file ${file}`);
    return project.isEncrypted(file);
  }),
};
