import { existsSync } from 'node:fs';
import { sql } from 'kysely';
import { TowlineError } from '#shared/source/error.ts';
import { Store } from './store.ts';
import type { Database } from './tables.ts';

/** Rows for each insert. Those of blobs are large. */
function batchOf(table: string): number {
  return table.startsWith('blob') ? 20 : 500;
}

type OnRows = (table: string, copied: number) => void;

async function copyTable(from: Database, to: Database, table: string, onRows: OnRows): Promise<number> {
  for (let [copied, after] = [0, -1]; ;) {
    const { rows } = await sql<{ place: number }>`
      select rowid as place, * from ${sql.table(table)} where rowid > ${after} order by rowid limit ${batchOf(table)}`.execute(
      from,
    );
    const last = rows.at(-1);
    if (!last) return copied;
    const columns = Object.keys(last)
      .slice(1)
      .map((name) => sql.ref(name));
    const values = rows.map((row) => sql`(${sql.join(Object.values(row).slice(1))})`);
    await sql`insert into ${sql.table(table)} (${sql.join(columns)}) values ${sql.join(values)}`.execute(to);
    [copied, after] = [copied + rows.length, last.place];
    onRows(table, copied);
  }
}

/** Copies a SQLite store into an empty PostgreSQL one, all or nothing, and gives the number of rows. */
export async function moveStore(file: string, url: string, onRows: OnRows): Promise<number> {
  if (!existsSync(file)) throw new TowlineError(`There is no database at ${file}`);
  if (!/^postgres(ql)?:\/\//.test(url)) throw new TowlineError('The target must be a postgres:// URL');
  const source = await Store.open(file, () => {});
  let target: Store | undefined;
  try {
    target = await Store.open(url, () => {});
    return await target.write(async (db) => {
      if (await db.selectFrom('key_wraps').select('id').executeTakeFirst()) {
        throw new TowlineError('A Towline server has already used that database', { hint: 'Give an empty one.' });
      }
      let rows = 0;
      for (const { name, columns } of await source.db.introspection.getTables()) {
        rows += await copyTable(source.db, db, name, onRows);
        for (const { name: serial } of columns.filter((column) => column.isAutoIncrementing)) {
          await sql`select setval(pg_get_serial_sequence(${name}, ${serial}), max(${sql.ref(serial)})) from ${sql.table(name)}`.execute(
            db,
          );
        }
      }
      return rows;
    });
  } finally {
    await Promise.all([source.close(), target?.close()]);
  }
}
