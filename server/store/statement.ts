import { CompiledQuery } from 'kysely';
import type { Job } from './store.ts';

type Types<Given> = { readonly [Column in keyof Given]-?: 'text' | 'bigint' | 'bytea' };

/**
 * SQL for many agents' requests at once. It reads their values as the table `given`, and what it returns is found by
 * its column `key`. PostgreSQL takes all rows in one round trip. SQLite has none to save, and takes a row at a time.
 */
export function statement<Given, Result = unknown>(types: Types<Given>, text: string): Job<Given, Result> {
  const columns = Object.keys(types) as (keyof Given)[];
  const from = (rows: string): CompiledQuery =>
    CompiledQuery.raw(`with given (${columns.join()}) as (${rows}) ${text}`);
  const queries = {
    sqlite: from(`values (${columns.map(() => '?').join()})`),
    postgres: from(`select * from unnest(${columns.map((column, i) => `$${i + 1}::${types[column]}[]`).join()})`),
  };
  return async (db, dialect, given) => {
    const { sql, query, queryId } = queries[dialect];
    const executions =
      dialect === 'postgres' && given.length > 0
        ? [columns.map((column) => given.map((row) => row[column]))]
        : given.map((row) => columns.map((column) => row[column]));
    const results = new Map<string, Result>();
    for (const parameters of executions) {
      const { rows } = await db.executeQuery<Result & { key: string }>({ sql, query, queryId, parameters });
      for (const row of rows) results.set(row.key, row);
    }
    return results;
  };
}
