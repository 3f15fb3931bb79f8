import { closeSync, openSync } from 'node:fs';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { Kysely, SqliteDialect, type SqliteStatement } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Engine } from './engine.ts';
import type { Database } from './tables.ts';

const SETTINGS = ['journal_mode = wal', 'synchronous = full', 'journal_size_limit = 67108864', 'cache_size = -16000'];

/** Waits for a lock that another process holds, such as a backup. */
export function sqliteConnection(file: string): DatabaseSync {
  return new DatabaseSync(file, { timeout: 5000 });
}

/** Bytes become a Buffer, as PostgreSQL's driver gives them. */
function withBuffers(row: Record<string, unknown>): unknown {
  for (const name in row) {
    const value = row[name];
    if (value instanceof Uint8Array) row[name] = Buffer.from(value.buffer, value.byteOffset, value.length);
  }
  return row;
}

function forKysely(statement: StatementSync): SqliteStatement {
  return {
    reader: statement.columns().length > 0,
    all: (values: readonly SQLInputValue[]) => statement.all(...values).map(withBuffers),
    run: (values: readonly SQLInputValue[]) => statement.run(...values),
    iterate: (values: readonly SQLInputValue[]) => Iterator.from(statement.iterate(...values)).map(withBuffers),
  };
}

function connect(file: string): Database {
  const connection = sqliteConnection(file);
  for (const setting of SETTINGS) connection.exec(`pragma ${setting}`);
  // Kysely would prepare a statement anew at each use.
  const statements = new LRUCache<string, SqliteStatement>({
    max: 200,
    memoMethod: (text) => forKysely(connection.prepare(text)),
  });
  const database = {
    prepare: (text: string) => statements.memo(text),
    close: () => connection.close(),
    get inTransaction(): boolean {
      return connection.isTransaction;
    },
  };
  return new Kysely({ dialect: new SqliteDialect({ database }) });
}

/** Reads have a connection of their own, so they never wait for a transaction. */
export async function openSqlite(file: string): Promise<Engine> {
  closeSync(openSync(file, 'a', 0o600));
  const [writer, reader] = [connect(file), connect(file)];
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
