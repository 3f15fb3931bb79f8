import { Kysely, PostgresDialect, sql } from 'kysely';
import type { Client } from 'pg';
import type { Engine } from './engine.ts';
import type { Database } from './tables.ts';

const CHANNEL = 'towline';
/** Any number that no other user of the database locks. */
const WRITE_LOCK = 0x746f776c;
const RECONNECT_MS = 1000;

export async function openPostgres(url: string, onFault: (error: unknown) => void): Promise<Engine> {
  const { default: pg } = await import('pg');
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const settings = {
    connectionString: url,
    types,
    keepAlive: true,
    connectionTimeoutMillis: 15_000,
    // A replica that freezes must not keep the write lock.
    idle_in_transaction_session_timeout: 15_000,
  };
  const connect = (max: number): Database => {
    const pool = new pg.Pool({ ...settings, max });
    pool.on('error', () => {}).on('connect', (client) => client.on('error', onFault));
    return new Kysely({ dialect: new PostgresDialect({ pool }) });
  };
  const [reader, writer] = [connect(8), connect(1)];
  let listener: Client | undefined;
  let retry: NodeJS.Timeout | undefined;
  let closed = false;

  async function listen(hear: (message: string | undefined) => void): Promise<void> {
    const client = new pg.Client(settings);
    listener = client;
    client.on('error', onFault).on('notification', ({ payload }) => hear(payload));
    client.once('end', () => {
      if (!closed) retry = setTimeout(() => listen(hear).then(() => hear(undefined), onFault), RECONNECT_MS);
    });
    await client.connect();
    await client.query(`listen ${CHANNEL}`);
  }

  return {
    dialect: 'postgres',
    reader,
    writer,
    listen,
    async lock(transaction) {
      await sql`select pg_advisory_xact_lock(${sql.lit(WRITE_LOCK)})`.execute(transaction);
    },
    async broadcast(message) {
      await sql`select pg_notify(${CHANNEL}, ${message})`.execute(reader);
    },
    async close() {
      closed = true;
      clearTimeout(retry);
      await Promise.all([listener?.end(), reader.destroy(), writer.destroy()]);
    },
  };
}
