import { rmSync } from 'node:fs';
import { Command } from 'commander';
import { TowlineError } from '#shared/source/error.ts';
import { Connection, connect, loginWith, storedLoginFile, storeLogin } from '../operator/connection.ts';
import { terminal } from '../operator/tables.ts';
import { ask } from '../prompt.ts';

interface Flags {
  readonly browser?: boolean;
  readonly forget?: boolean;
}

async function signIn(url: string): Promise<Connection> {
  const server = new Connection(
    await loginWith(url, process.env.TOWLINE_TOKEN || (await ask('Token: ', { hidden: true }))),
  );
  const { name, role } = await server.get<{ name: string; role: string }>('/me');
  storeLogin(server.login);
  terminal.line(`Logged in to ${server.login.url} as ${name} (${role}).`);
  return server;
}

async function login(url: string | undefined, { browser, forget }: Flags): Promise<void> {
  if (forget) return rmSync(storedLoginFile(), { force: true });
  if (url === undefined && !browser) throw new TowlineError("Give the server's address, or --browser");
  const server = await (url === undefined ? connect() : signIn(url));
  if (browser) terminal.line((await server.send<{ url: string }>('POST', '/sign-in-links')).url);
}

export default new Command('login')
  .description("Store a server's address and an operator's token, which is asked for, piped in, or in TOWLINE_TOKEN.")
  .argument('[url]', "the server's address")
  .option('--browser', 'print a link that signs in to the dashboard, once')
  .option('--forget', 'remove what is stored')
  .addHelpText('after', '\nExample:\n  towline login https://towline.example.com:7373')
  .action(login);
