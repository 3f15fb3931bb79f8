import { decodeText } from '../python/codecs.ts';
import { placed, TowlineError } from '../source/error.ts';
import type { Position } from '../source/position.ts';
import { remembered } from '../text/remembered.ts';
import { Secret } from '../values/value.ts';
import { decrypt, type VaultKey } from './cipher.ts';
import { readEnvelope } from './format.ts';

/** Opens vaults: with passwords, or on an agent from the secrets that it was sent. */
export interface Vault {
  /** The content of a vault, given with its header line. Throws a TowlineError if it cannot be opened. */
  open(vaultText: string): Buffer;
}

/** Tries the key with the vault's own id first, then the others unless `matchOnly`. */
export function unlock(
  vaultText: string,
  keys: readonly VaultKey[],
  matchOnly = false,
): { key: VaultKey; plain: Buffer } {
  const envelope = readEnvelope(vaultText);
  const label = envelope.label ?? 'default';
  const others = matchOnly ? [] : keys.filter((key) => key.label !== label);
  for (const key of [...keys.filter((each) => each.label === label), ...others]) {
    const plain = decrypt(envelope, key.password);
    if (plain) return { key, plain };
  }
  const vault = envelope.label ? `this vault (id '${label}')` : 'this vault';
  if (keys.length > 0) throw new TowlineError(`Decryption failed: no password that was given opens ${vault}`);
  const hint = 'Give one with --vault-password-file, --vault-id or -J.';
  throw new TowlineError(`Decryption failed: there is no password for ${vault}`, { hint });
}

export function passwordVault(keys: readonly VaultKey[], matchOnly = false): Vault {
  // Deriving a key is slow by design, and a value is opened at each read.
  const opened = new Map<string, Buffer>();
  return { open: (vaultText) => remembered(opened, vaultText, () => unlock(vaultText, keys, matchOnly).plain) };
}

export const NO_VAULT: Vault = passwordVault([]);

/** A `!vault` value. */
export class VaultValue extends Secret {
  readonly vaultText: string;
  readonly at: Position;

  constructor(vaultText: string, vault: Vault, at: Position) {
    super(() => {
      try {
        return decodeText(vault.open(vaultText));
      } catch (error) {
        throw placed(error, at);
      }
    });
    this.vaultText = vaultText;
    this.at = at;
  }
}
