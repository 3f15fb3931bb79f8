import { homedir } from 'node:os';
import { basename, extname } from 'node:path';
import { type Command, Option } from 'commander';
import { diskFiles } from '#agent/project/disk-files.ts';
import type { Config } from '#shared/config/config.ts';
import { expandPath } from '#shared/config/load.ts';
import { messageOf, TowlineError } from '#shared/source/error.ts';
import type { VaultKey } from '#shared/vault/cipher.ts';
import { isVault } from '#shared/vault/format.ts';
import { unlock } from '#shared/vault/vault.ts';
import { ask } from './prompt.ts';
import { runScript } from './script.ts';

export interface VaultOptions {
  readonly vaultId?: readonly string[];
  readonly vaultPasswordFile?: readonly string[];
  readonly askVaultPassword?: boolean;
}

/** Commander's parser for an option that may be given several times. */
export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** Adds an older spelling of an option, hidden from the help. */
export function addAlias(command: Command, flags: string, of: string): Command {
  const alias = new Option(flags).hideHelp();
  alias.attributeName = () => of;
  return command.addOption(alias.required ? alias.argParser(repeated) : alias);
}

export function addVaultOptions(command: Command): Command {
  command
    .option('--vault-id <[label@]source>', "a vault password: a file, a script or 'prompt'", repeated)
    .option('--vault-password-file <file>', 'a file or script that gives a vault password', repeated)
    .option('-J, --ask-vault-password', 'ask for the vault password');
  addAlias(command, '--vault-pass-file <file>', 'vaultPasswordFile');
  return addAlias(command, '--ask-vault-pass', 'askVaultPassword');
}

function trimmed(bytes: Buffer, pattern: RegExp): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(pattern, ''), 'latin1');
}

function readPassword(source: string, label: string, earlier: readonly VaultKey[]): Buffer {
  const path = expandPath(source, process.cwd(), { env: process.env, home: homedir() });
  if (diskFiles.kind(path) !== 'file') throw new TowlineError(`the password file ${path} was not found`);
  if (diskFiles.info(path).mode & 0o111) {
    const isClient = basename(path, extname(path)).endsWith('-client');
    return trimmed(
      runScript(path, isClient ? ['--vault-id', label] : [], 'vault password script'),
      /^[\r\n]+|[\r\n]+$/g,
    );
  }
  const content = diskFiles.read(path);
  try {
    return trimmed(isVault(content) ? unlock(content.toString(), earlier).plain : content, /^[ \t-\r]+|[ \t-\r]+$/g);
  } catch (error) {
    throw new TowlineError(`the password file ${path} cannot be opened: ${messageOf(error)}`);
  }
}

async function askPassword(label: string, isNew: boolean): Promise<Buffer> {
  const which = `vault password${label === 'default' ? '' : ` (${label})`}: `;
  const password = await ask(isNew ? `New ${which}` : `V${which.slice(1)}`, { hidden: true });
  if (isNew && password !== (await ask(`Confirm new ${which}`, { hidden: true })))
    throw new TowlineError('the passwords differ');
  return Buffer.from(password.trim());
}

/** Where passwords come from, each as `[label@]source`, in the order that Ansible tries them. */
export function vaultSources(options: VaultOptions, config: Config): string[] {
  const label = config.text('DEFAULT_VAULT_IDENTITY');
  const configured = config.text('DEFAULT_VAULT_PASSWORD_FILE');
  const files = [...(options.vaultPasswordFile ?? []), ...(configured ? [configured] : [])];
  const asks = options.askVaultPassword || config.flag('DEFAULT_ASK_VAULT_PASS');
  const sources = [
    ...config.list('DEFAULT_VAULT_IDENTITY_LIST'),
    ...(options.vaultId ?? []),
    ...[...files, ...(asks ? ['prompt'] : [])].map((source) => `${label}@${source}`),
  ];
  return [...new Set(sources.map((source) => (source.includes('@') ? source : `${label}@${source}`)))];
}

/** With `isNew`, a typed password is asked for twice. One source that fails is only a warning if another works. */
export async function readVaultKeys(
  sources: readonly string[],
  warn: (message: string) => void,
  isNew = false,
): Promise<VaultKey[]> {
  const keys: VaultKey[] = [];
  const failures: TowlineError[] = [];
  for (const each of sources) {
    const [label, source] = [each.slice(0, each.indexOf('@')) || 'default', each.slice(each.indexOf('@') + 1)];
    try {
      const password = source === 'prompt' ? await askPassword(label, isNew) : readPassword(source, label, keys);
      if (password.length === 0) throw new TowlineError(`the password from ${source} is empty`);
      keys.push({ label, password });
    } catch (error) {
      if (!(error instanceof TowlineError) || isNew) throw error;
      failures.push(error);
    }
  }
  if (keys.length === 0 && failures[0]) throw failures[0];
  for (const { message } of failures) warn(message);
  return keys;
}
