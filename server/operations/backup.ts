import {
  chmodSync,
  chownSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf, TowlineError } from '#shared/source/error.ts';
import { dataKeyFile, sqliteFile } from '../folder.ts';
import { sqliteConnection } from '../store/sqlite.ts';

async function flush(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

/** Copies the database as of one moment, and the key that opens it, into an empty folder. */
async function copyData(from: string, to: string): Promise<void> {
  try {
    using database = sqliteConnection(sqliteFile(from));
    database.prepare('select 1 from key_wraps').get();
    database.prepare('vacuum into ?').run(sqliteFile(to));
  } catch (error) {
    throw new TowlineError(`${sqliteFile(from)} cannot be copied: ${messageOf(error)}`);
  }
  copyFileSync(dataKeyFile(from), dataKeyFile(to));
  for (const file of [sqliteFile(to), dataKeyFile(to)]) {
    chmodSync(file, 0o600);
    await flush(file);
  }
}

/** The folder appears whole or not at all. */
export async function backUp(folder: string, target: string): Promise<void> {
  if (!existsSync(sqliteFile(folder))) {
    throw new TowlineError(`There is no database at ${sqliteFile(folder)}`, {
      hint: `On PostgreSQL, use pg_dump, and keep a copy of ${dataKeyFile(folder)}.`,
    });
  }
  if (existsSync(target)) throw new TowlineError(`${target} exists already`, { hint: 'Name a new folder.' });
  const draft = mkdtempSync(join(dirname(resolve(target)), `.${basename(target)}-`));
  try {
    await copyData(folder, draft);
    renameSync(draft, target);
    await flush(dirname(resolve(target)));
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Nothing is deleted: data that was there is moved into a folder of its own, which this gives. */
export async function restore(source: string, folder: string): Promise<string | undefined> {
  if (![sqliteFile(source), dataKeyFile(source)].every(existsSync)) {
    throw new TowlineError(`${source} is not a folder that 'towline server backup' made`);
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(join(folder, '.restoring-'));
  try {
    await copyData(source, draft);
    const present = readdirSync(folder).filter((name) => readdirSync(draft).some((own) => name.startsWith(own)));
    const aside = present.length > 0 ? mkdtempSync(join(folder, 'replaced-')) : undefined;
    for (const name of present) renameSync(join(folder, name), join(aside ?? folder, name));
    // Under its unit the server has a user of its own, and this is run by root.
    const { uid, gid } = statSync(folder);
    for (const name of readdirSync(draft)) {
      chownSync(join(draft, name), uid, gid);
      renameSync(join(draft, name), join(folder, name));
    }
    await flush(folder);
    return aside;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
