import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { Command } from 'commander';
import { forgetParsed } from '#agent/project/parse-cache.ts';
import type { Config } from '#shared/config/config.ts';
import { MAX_FILE_MEBIBYTES } from '#shared/project/size.ts';
import { placed, TowlineError } from '#shared/source/error.ts';
import { printable } from '#shared/text/printable.ts';
import { encrypt, type VaultKey } from '#shared/vault/cipher.ts';
import { isVault } from '#shared/vault/format.ts';
import { unlock } from '#shared/vault/vault.ts';
import { readInput } from '../input.ts';
import { writeNotice } from '../output/streams.ts';
import { ask } from '../prompt.ts';
import { editInto, writeAll } from '../vault-files.ts';
import { addVaultOptions, readVaultKeys, repeated, type VaultOptions, vaultSources } from '../vault-keys.ts';
import { openConfig, printWarning } from '../workspace.ts';

interface Options extends VaultOptions {
  readonly output?: string;
  readonly encryptVaultId?: string;
  readonly newVaultId?: string;
  readonly newVaultPasswordFile?: string;
  readonly name?: readonly string[];
  readonly stdinName?: string;
  readonly prompt?: boolean;
  readonly showInput?: boolean;
}

interface Opened {
  readonly file: string;
  readonly key: VaultKey;
  readonly plain: Buffer;
}

/** A vault is four times the size of its content, and must stay within what can be opened again. */
const MOST_MEBIBYTES = { plain: 120, vault: MAX_FILE_MEBIBYTES };

/** Input is read before a password is asked for, or a piped secret would be taken for the password. */
async function readAll(files: readonly string[], kind: keyof typeof MOST_MEBIBYTES): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  for (const file of new Set(files)) contents.set(file, await readInput(file, MOST_MEBIBYTES[kind]));
  return contents;
}

/** A setting that would stop a run, such as a vars plugin, has no bearing here. */
function vaultConfig(): Config {
  return openConfig(process.cwd(), printWarning, () => {});
}

function keysFrom(sources: readonly string[], isNew: boolean): Promise<VaultKey[]> {
  return readVaultKeys(sources.length > 0 ? sources : ['default@prompt'], printWarning, isNew);
}

function chooseKey(keys: readonly VaultKey[], options: Options, config: Config): VaultKey {
  const wanted = options.encryptVaultId ?? config.text('DEFAULT_VAULT_ENCRYPT_IDENTITY');
  const key = wanted ? keys.find(({ label }) => label === wanted) : keys.length === 1 && keys[0];
  if (key) return key;
  const hint = `Choose with --encrypt-vault-id among: ${keys.map(({ label }) => label).join(', ')}.`;
  throw new TowlineError(wanted ? `no password has the id '${wanted}'` : 'more than one password could encrypt', {
    hint,
  });
}

function seal(plain: Buffer, key: VaultKey, config: Config): string {
  const salt = config.text('VAULT_ENCRYPT_SALT');
  return encrypt(plain, key, salt ? Buffer.from(salt) : undefined);
}

async function sealer(options: Options): Promise<(plain: Buffer) => string> {
  const config = vaultConfig();
  const key = chooseKey(await keysFrom(vaultSources(options, config), true), options, config);
  return (plain) => seal(plain, key, config);
}

/** Opens them all before any is written, so a wrong password for one leaves every file as it was. */
async function openAll(
  files: readonly string[],
  options: Options,
  config: Config,
): Promise<{ keys: VaultKey[]; opened: Opened[] }> {
  const contents = await readAll(files, 'vault');
  const keys = await keysFrom(vaultSources(options, config), false);
  const opened: Opened[] = [];
  for (const [file, content] of contents) {
    try {
      opened.push({ file, ...unlock(content.toString(), keys, config.flag('DEFAULT_VAULT_ID_MATCH')) });
    } catch (error) {
      throw placed(error, { file, line: 1, column: 1 });
    }
  }
  return { keys, opened };
}

function inputs(files: readonly string[], { output }: Options): readonly string[] {
  if (output && files.length > 1) throw new TowlineError('--output takes one input file');
  return files.length > 0 ? files : ['-'];
}

function done(what: string): void {
  if (process.stderr.isTTY) writeNotice(`${what} successful\n`);
}

async function encryptFiles(files: string[], options: Options): Promise<void> {
  const contents = await readAll(inputs(files, options), 'plain');
  for (const [file, content] of contents) if (isVault(content)) throw new TowlineError(`${file} is already encrypted`);
  const sealed = await sealer(options);
  writeAll([...contents].map(([file, content]) => [options.output ?? file, sealed(content)]));
  for (const content of contents.values()) forgetParsed(content);
  done('Encryption');
}

async function decryptFiles(files: string[], options: Options): Promise<void> {
  const { opened } = await openAll(inputs(files, options), options, vaultConfig());
  writeAll(opened.map(({ file, plain }) => [options.output ?? file, plain]));
  done('Decryption');
}

async function view(files: string[], options: Options): Promise<void> {
  const { opened } = await openAll(files, options, vaultConfig());
  writeAll(opened.map(({ plain }) => ['-', plain]));
}

async function create(file: string, options: Options): Promise<void> {
  if (existsSync(file)) throw new TowlineError(`${file} exists`, { hint: "Use 'towline vault edit'." });
  accessSync(dirname(file), constants.W_OK);
  await editInto(file, Buffer.alloc(0), vaultConfig(), { seal: await sealer(options), always: true });
}

async function edit(files: string[], options: Options): Promise<void> {
  const config = vaultConfig();
  const { keys, opened } = await openAll(files, options, config);
  for (const { file, key, plain } of opened) {
    const newKey = options.encryptVaultId ? chooseKey(keys, options, config) : key;
    await editInto(file, plain, config, { seal: (text) => seal(text, newKey, config), always: newKey !== key });
  }
}

async function rekey(files: string[], options: Options): Promise<void> {
  const config = vaultConfig();
  const { keys, opened } = await openAll(files, options, config);
  const { newVaultId, newVaultPasswordFile, encryptVaultId } = options;
  const source = newVaultPasswordFile ? `default@${newVaultPasswordFile}` : newVaultId;
  const newKeys =
    encryptVaultId && !source
      ? keys
      : await keysFrom(source ? [source.includes('@') ? source : `default@${source}`] : [], true);
  const key = encryptVaultId ? chooseKey(newKeys, options, config) : (newKeys[0] as VaultKey);
  writeAll(opened.map(({ file, plain }) => [file, seal(plain, key, config)]));
  done('Rekey');
}

async function encryptStrings(texts: string[], options: Options): Promise<void> {
  const values: [name: string | undefined, plain: Buffer][] = [];
  if (options.prompt) {
    const name = await ask('Variable name (enter for no name): ');
    values.push([name, Buffer.from(await ask('String to encrypt: ', { hidden: !options.showInput }))]);
  } else if (texts.length === 0 || texts.includes('-') || options.stdinName) {
    values.push([
      options.stdinName ?? (texts.length === 0 ? options.name?.[0] : undefined),
      await readInput('-', MOST_MEBIBYTES.plain),
    ]);
  }
  for (const [index, text] of texts.filter((each) => each !== '-').entries())
    values.push([options.name?.[index], Buffer.from(text)]);
  if (values.some(([, plain]) => plain.length === 0)) throw new TowlineError('there is nothing to encrypt');
  const sealed = await sealer(options);
  const blocks = values.map(
    ([name, plain]) =>
      `${name ? `${printable(name)}: ` : ''}!vault |\n${sealed(plain).replace(/^(?=.)/gm, ' '.repeat(10))}`,
  );
  writeAll([[options.output ?? '-', blocks.join('')]]);
  done('Encryption');
}

const FILE = 'group_vars/all/vault.yml';

const command = new Command('vault')
  .description('Encrypt and decrypt files and values, in the format of ansible-vault.')
  .addHelpText(
    'after',
    '\nExample:\n  towline vault encrypt_string --vault-password-file ~/.vault -n db_password s3cret',
  );

function action(
  name: string,
  description: string,
  example: string,
  { encrypts = false, output = false } = {},
): Command {
  const added = addVaultOptions(command.command(name).description(description));
  added.addHelpText('after', `\nExample:\n  towline vault ${added.name()} ${example}`);
  if (encrypts) added.option('--encrypt-vault-id <label>', 'which of several passwords encrypts');
  added.hook('preAction', (self) => {
    // An unset shell variable gives such a name.
    if (name.includes('file') && [...self.args, self.opts().output].includes(''))
      throw new TowlineError("a file's name is empty");
  });
  return output ? added.option('--output <file>', "write here instead; '-' is standard output") : added;
}

action('create <file>', 'Write a new encrypted file in your editor', FILE, { encrypts: true }).action(create);
action('edit <files...>', 'Change encrypted files in your editor', FILE, { encrypts: true }).action(edit);
action('view <files...>', 'Print encrypted files', `--vault-password-file ~/.vault ${FILE}`).action(view);
action('encrypt [files...]', 'Encrypt files in place', FILE, { encrypts: true, output: true }).action(encryptFiles);
action('decrypt [files...]', 'Decrypt files in place', FILE, { output: true }).action(decryptFiles);
action('encrypt_string [texts...]', 'Print a !vault value for a YAML file', '--stdin-name db_password', {
  encrypts: true,
  output: true,
})
  .option('-n, --name <variable>', "the variable's name, once for each text", repeated)
  .option('--stdin-name <variable>', "the variable's name for the text on standard input")
  .option('-p, --prompt', 'ask for the text')
  .option('--show-input', 'show the text as it is typed')
  .action(encryptStrings);
action('rekey <files...>', 'Change the password of encrypted files', `--new-vault-id prod@prompt ${FILE}`, {
  encrypts: true,
})
  .option('--new-vault-id <[label@]source>', 'the new password')
  .option('--new-vault-password-file <file>', 'a file or script that gives the new password')
  .action(rekey);

export default command;
