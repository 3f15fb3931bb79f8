import { closeSync, openSync } from 'node:fs';
import type BetterSqlite from 'better-sqlite3';
import { Kysely, SqliteDialect } from 'kysely';
import { LRUCache } from 'lru-cache';
import { messageOf, TowlineError } from '#shared/source/error.ts';
import type { Engine } from './engine.ts';
import type { Database } from './tables.ts';

export async function loadSqlite(): Promise<typeof BetterSqlite> {
  try {
    const { default: Sqlite } = await import('better-sqlite3');
    // Only a connection loads the addon, which may be missing or built for another Node.
    new Sqlite(':memory:').close();
    return Sqlite;
  } catch (error) {
    throw new TowlineError(`SQLite cannot be loaded: ${messageOf(error).split('\n')[0]}`, {
      hint: 'Install Towline again with this Node, letting npm build better-sqlite3, or give --database postgres://...',
    });
  }
}

function connect(Sqlite: typeof BetterSqlite, file: string): Database {
  const connection = new Sqlite(file);
  connection.pragma('journal_mode = wal');
  connection.pragma('synchronous = full');
  connection.pragma('journal_size_limit = 67108864');
  // Kysely would prepare a statement anew at each use.
  const statements = new LRUCache<string, BetterSqlite.Statement>({
    max: 200,
    memoMethod: (text) => connection.prepare(text),
  });
  const database = { prepare: (text: string) => statements.memo(text), close: () => connection.close() };
  return new Kysely({ dialect: new SqliteDialect({ database }) });
}

/** Reads have a connection of their own, so they never wait for a transaction. */
export async function openSqlite(file: string): Promise<Engine> {
  const Sqlite = await loadSqlite();
  closeSync(openSync(file, 'a', 0o600));
  const [writer, reader] = [connect(Sqlite, file), connect(Sqlite, file)];
  const alone = async (): Promise<void> => {};
  return {
    dialect: 'sqlite',
    reader,
    writer,
    lock: alone,
    broadcast: alone,
    listen: alone,
    async close() {
      await reader.destroy();
      await writer.destroy();
    },
  };
}
