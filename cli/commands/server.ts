import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { pino } from 'pino';
import { announceReady } from '#agent/daemon/notify.ts';
import { diskFiles } from '#agent/project/disk-files.ts';
import { openSession, operatorOfToken } from '#server/access/operators.ts';
import { DEFAULT_PORT } from '#server/address.ts';
import { localLoginFile, serverFolder, sqliteFile } from '#server/folder.ts';
import { addRuntime } from '#server/install/runtimes.ts';
import { backUp, restore } from '#server/operations/backup.ts';
import { parseWebhook } from '#server/operations/webhook.ts';
import { type RunningServer, type ServerOptions, startServer } from '#server/server.ts';
import { moveStore } from '#server/store/move.ts';
import { Config } from '#shared/config/config.ts';
import { TowlineError } from '#shared/source/error.ts';
import { Connection, readLogin } from '../operator/connection.ts';
import { duration } from '../operator/tables.ts';
import { showProgress, withProgress } from '../output/progress.ts';
import { writeNotice, writeOutput } from '../output/streams.ts';
import { addVaultOptions, readVaultKeys, type VaultOptions, vaultSources } from '../vault-keys.ts';
import { printWarning } from '../workspace.ts';

interface Flags extends VaultOptions, Pick<ServerOptions, 'listen' | 'url' | 'database' | 'plainHttp' | 'behindProxy'> {
  readonly alertWebhook?: string;
  readonly keep?: number;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
}

async function greet({ fleet, login }: RunningServer): Promise<void> {
  const operator = await operatorOfToken(fleet, login.token);
  const link = operator && `${fleet.url}/login?code=${await openSession(fleet, operator, 'link')}`;
  writeNotice(`\nDashboard: ${link}\nNext: 'towline publish DIR', and 'towline token HOST' for each host.\n\n`);
}

/** What the unit's LoadCredential handed over, unless that is its blank default. */
function unitsPasswordFile(): string | null {
  const folder = process.env.CREDENTIALS_DIRECTORY;
  const file = folder && join(folder, 'vault-password');
  return file && existsSync(file) && readFileSync(file, 'utf8').trim() ? file : null;
}

async function serve(flags: Flags): Promise<void> {
  const { tlsCert: cert, tlsKey: key } = flags;
  if ((cert ?? key) !== undefined && !(cert && key))
    throw new TowlineError('--tls-cert and --tls-key must both be given');
  const log = pino({ base: { name: 'towline-server' } });
  const config = new Config({
    DEFAULT_VAULT_PASSWORD_FILE: process.env.ANSIBLE_VAULT_PASSWORD_FILE ?? unitsPasswordFile(),
  });
  const server = await startServer({
    ...{ ...flags, folder: serverFolder(), disk: diskFiles, log },
    database: flags.database ?? process.env.TOWLINE_DATABASE,
    alertWebhook: parseWebhook(flags.alertWebhook ?? process.env.TOWLINE_ALERT_WEBHOOK),
    certificate: cert && key ? { cert, key } : undefined,
    vaultKeys: await readVaultKeys(vaultSources(flags, config), printWarning),
  });
  const stopped = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
  log.info({ url: server.fleet.url, folder: server.fleet.folder }, 'serving');
  announceReady();
  if (process.stderr.isTTY) await greet(server);
  await stopped;
  await server.stop();
}

const addRuntimeCommand = new Command('add-runtime')
  .description('Add an official Node build for the one-line install to hand out.')
  .argument('<file>', 'node-vVERSION-linux-x64.tar.xz or its arm64 twin, or the bin/node from inside one')
  .addHelpText('after', '\nExample:\n  towline server add-runtime node-v26.15.1-linux-arm64.tar.xz')
  .action((file: string) => writeOutput(`Added a runtime for ${addRuntime(serverFolder(), file)}.\n`));

/** The data folder of a server that is not running. */
async function stoppedFolder(): Promise<string> {
  const folder = serverFolder();
  const login = readLogin(localLoginFile(folder));
  if (login && (await new Connection(login).get('/me').then(Boolean, () => false))) {
    throw new TowlineError('The server is running', {
      hint: 'Stop it first. Hosts go on by themselves, and report later.',
    });
  }
  return folder;
}

async function move(target: string): Promise<void> {
  const folder = await stoppedFolder();
  const rows = await withProgress('Copying the data', () =>
    moveStore(sqliteFile(folder), target, (table, copied) => showProgress(`Copying ${table}: ${copied} rows`)),
  );
  writeOutput(
    `Copied ${rows} rows. Start the server with --database. Another replica needs the same vault password, or a copy of ${folder}/data.key.\n`,
  );
}

const moving = new Command('move')
  .description("Copy a stopped server's SQLite data into an empty PostgreSQL database.")
  .argument('<url>', 'a postgres:// URL')
  .addHelpText('after', '\nExample:\n  towline server move postgres://towline@db.example.com/towline')
  .action(move);

const backingUp = new Command('backup')
  .description("Copy the server's SQLite data and its key into a new folder, whether or not it is running.")
  .argument('<folder>')
  .addHelpText('after', '\nExample:\n  towline server backup /var/backups/towline-$(date +%F)')
  .action(async (target: string) => {
    await withProgress('Copying the data', () => backUp(serverFolder(), target));
    writeOutput('Backed up. That folder opens every secret of the fleet, so guard it as you do the vault password.\n');
  });

const restoring = new Command('restore')
  .description("Put a backup in place of a stopped server's data.")
  .argument('<folder>')
  .addHelpText('after', '\nExample:\n  towline server restore /var/backups/towline-2027-01-02')
  .action(async (source: string) => {
    const aside = await restore(source, await stoppedFolder());
    writeOutput(`Restored.${aside ? ` What was there is now in ${aside}.` : ''} Start the server again.\n`);
  });

export default addVaultOptions(new Command('server'))
  .description('Serve the fleet and its dashboard.')
  .option('--listen <host:port>', `where to listen (default: 0.0.0.0:${DEFAULT_PORT})`)
  .option('--url <address>', "how hosts reach this server (default: by this machine's IP address)")
  .option('--database <url>', 'a postgres:// URL, also as TOWLINE_DATABASE (default: SQLite in the data folder)')
  .option('--tls-cert <file>', "your own certificate chain, in place of Towline's")
  .option('--tls-key <file>', 'its private key')
  .option('--behind-proxy', 'a proxy at --url ends TLS with a certificate of its own')
  .option('--plain-http', 'no TLS, on loopback only')
  .option('--alert-webhook <url>', 'where to post alerts, in a form that Slack takes; also as TOWLINE_ALERT_WEBHOOK')
  .option('--keep <duration>', 'how long history is kept (default: 30d)', duration)
  .addHelpText(
    'after',
    '\nExample:\n  towline server --url https://towline.example.com:7373 --vault-password-file /etc/towline/vault-password',
  )
  .addCommand(addRuntimeCommand)
  .addCommand(backingUp)
  .addCommand(restoring)
  .addCommand(moving)
  .action(serve);
