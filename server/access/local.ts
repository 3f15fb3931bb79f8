import { readFile } from 'node:fs/promises';
import { replacePrivateFile } from '#shared/private-file.ts';
import { INTERNAL_NAME } from '../address.ts';
import type { Fleet } from '../fleet.ts';
import { type Login, localLoginFile } from '../folder.ts';
import { addOperator, operatorOfToken } from './operators.ts';
import { newId } from './secrets.ts';

async function localToken(fleet: Fleet, file: string): Promise<string> {
  const stored = await readFile(file, 'utf8')
    .then((text) => (JSON.parse(text) as Login).token)
    .catch(() => '');
  if (await operatorOfToken(fleet, stored)) return stored;
  const named = (name: string): Promise<string> => addOperator(fleet, 'server', { name, role: 'admin' });
  // Each replica has its own.
  return named('local').catch(() => named(`local-${newId()}`));
}

/** Whoever can read the data folder is an admin, so commands on this machine need no flags. */
export async function writeLocalLogin(fleet: Fleet, url: string): Promise<Login> {
  const file = localLoginFile(fleet.folder);
  const login = {
    url,
    token: await localToken(fleet, file),
    authority: fleet.keys.authorities.at(-1),
    servername: INTERNAL_NAME,
  };
  replacePrivateFile(file, JSON.stringify(login), { flush: true });
  return login;
}
