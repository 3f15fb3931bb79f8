import { type ColumnDataType, type CreateTableBuilder, type Kysely, sql } from 'kysely';
import { type Migration, Migrator } from 'kysely/migration';
import { messageOf, TowlineError } from '#shared/source/error.ts';
import type { Database } from './tables.ts';

export type Dialect = 'sqlite' | 'postgres';

type Type = 'text' | 'number' | 'bytes';
/** `serial` is the key. A `?` allows null, and a number is the default of a numeric column. */
type Columns = Readonly<Record<string, Type | `${Type}?` | 'serial' | number>>;

function createTable(
  db: Kysely<unknown>,
  dialect: Dialect,
  name: string,
  key: string[],
  columns: Columns,
): Promise<void> {
  const sqlite = dialect === 'sqlite';
  const types: Record<string, ColumnDataType> = { text: 'text', number: 'bigint', bytes: sqlite ? 'blob' : 'bytea' };
  let table: CreateTableBuilder<string, string> = db.schema.createTable(name);
  for (const [column, type] of Object.entries(columns)) {
    if (type === 'serial') {
      table = table.addColumn(column, sqlite ? 'integer' : 'bigserial', (made) =>
        sqlite ? made.primaryKey().autoIncrement() : made.primaryKey(),
      );
    } else if (typeof type === 'number') {
      table = table.addColumn(column, 'bigint', (made) => made.notNull().defaultTo(type));
    } else {
      const stored = types[type.replace('?', '')] as ColumnDataType;
      table = table.addColumn(column, stored, (made) => (type.endsWith('?') ? made : made.notNull()));
    }
  }
  return (key.length > 0 ? table.addPrimaryKeyConstraint(`${name}_key`, key) : table).execute();
}

// biome-ignore format: one table a line
const FIRST_TABLES: readonly [name: string, key: string[], columns: Columns][] = [
  ['key_wraps', ['id'], { id: 'text', salt: 'text', wrapped: 'bytes' }],
  ['settings', ['name'], { name: 'text', value: 'bytes' }],
  ['blobs', ['id'], { id: 'text', size: 'number', upload: 'text?', stored_at: 'number', head: 'bytes' }],
  ['blob_chunks', ['upload', 'position'], { upload: 'text', position: 'number', stored_at: 'number', bytes: 'bytes' }],
  ['revisions', ['id'], { id: 'text', snapshot: 'bytes', overrides: 'text', watched: 'text', fresh: 'number', layout: 'text' }],
  ['shares', ['revision', 'host'], { revision: 'text', host: 'text', digest: 'text', fingerprint: 'text', plays: 'text?', mode: 'text', period: 'number', body: 'bytes' }],
  ['passwords', ['path'], { path: 'text', content: 'bytes' }],
  ['rollouts', [], {
    id: 'serial', revision: 'text?', kind: 'text', state: 'text', reason: 'text?', actor: 'text', source: 'text',
    created_at: 'number', waves: 'text', wave: 'number', soak: 'number', tally: 'text', warnings: 'text',
  }],
  ['rollout_hosts', ['host'], { host: 'text', plays: 'text', wave: 'number?', state: 'text', after_sequence: 'number', old_failure: 'text?', finished_at: 'number?' }],
  ['hosts', ['name'], {
    name: 'text', credential: 'text?', next_credential: 'text?', joined_at: 'number?', revoked_at: 'number?', rotate_at: 'number?',
    last_seen: 'number?', patience: 660, version: 'text?', boot: 'text?', previous_boot: 'text?', cloned_at: 'number?', ahead: 0,
    revision: 'text?', sequence: 0, manifest_digest: 'text?', pause: 'text?', pause_until: 'number?', local_pause: 'text?',
    converge: 'text?', converged: 'text?', plan: 'text?', progress: 'text?', attempted_revision: 'text?', applied_revision: 'text?',
    last_run_at: 'number?', last_run: 'text?', facts_at: 'number?', exports: 'bytes?',
  }],
  ['facts', ['name', 'host'], { name: 'text', host: 'text', value: 'text' }],
  ['reported', ['topic'], { topic: 'text', version: 'number' }],
  ['runs', [], {
    id: 'serial', host: 'text', report: 'text', revision: 'text', cause: 'text', outcome: 'text', status: 'text', checked: 'number',
    started_at: 'number', milliseconds: 'number', recap: 'text', outline: 'text', detail: 'bytes',
  }],
  ['outlines', ['id'], { id: 'text', tasks: 'text' }],
  ['run_counts', ['bucket', 'status'], { bucket: 'number', status: 'text', count: 'number' }],
  ['alerts', ['kind', 'subject'], { kind: 'text', subject: 'text' }],
  ['alert_queue', [], { id: 'serial', body: 'text', created_at: 'number', attempts: 'number', next_at: 'number' }],
  ['leases', ['name', 'holder'], { name: 'text', holder: 'text', expires_at: 'number' }],
  ['plans', ['id'], { id: 'text', revision: 'text', actor: 'text', created_at: 'number', expires_at: 'number', warnings: 'text' }],
  ['plan_hosts', ['plan', 'host'], { plan: 'text', host: 'text', skipped: 'text?', body: 'bytes', result: 'bytes?' }],
  ['invitations', ['id'], { id: 'text', secret: 'text', host: 'text', reusable: 'number', remaining: 'number', expires_at: 'number', actor: 'text' }],
  ['operators', ['name'], { name: 'text', token: 'text', role: 'text', created_at: 'number', expires_at: 'number?' }],
  ['sessions', ['secret'], { secret: 'text', kind: 'text', token: 'text', expires_at: 'number' }],
  ['audit', [], { id: 'serial', at: 'number', actor: 'text', action: 'text', subject: 'text', detail: 'text' }],
];

const FIRST_INDEXES: readonly [table: string, columns: string[], unique?: 'unique'][] = [
  ['hosts', ['credential'], 'unique'],
  ['hosts', ['next_credential'], 'unique'],
  ['hosts', ['revision']],
  ['hosts', ['pause_until']],
  ['facts', ['host']],
  ['runs', ['host', 'report'], 'unique'],
  ['runs', ['host', 'id']],
  ['runs', ['status', 'id']],
  ['runs', ['started_at']],
  ['invitations', ['secret'], 'unique'],
  ['operators', ['token'], 'unique'],
];

/** A released migration is never edited: a change of the tables is a new entry. */
function migrations(dialect: Dialect): Record<string, Migration> {
  return {
    '001-first': {
      async up(db) {
        for (const [name, key, columns] of FIRST_TABLES) await createTable(db, dialect, name, key, columns);
        for (const [table, columns, unique] of FIRST_INDEXES) {
          const index = db.schema
            .createIndex([table, ...columns].join('_'))
            .on(table)
            .columns(columns);
          await (unique ? index.unique() : index).execute();
        }
      },
    },
  };
}

export async function migrate(db: Database, dialect: Dialect): Promise<void> {
  const provider = { getMigrations: async () => migrations(dialect) };
  // Kysely puts PostgreSQL's migrations in a transaction, but not SQLite's.
  if (dialect === 'sqlite') await sql`begin immediate`.execute(db);
  const { error } = await new Migrator({ db, provider }).migrateToLatest();
  if (dialect === 'sqlite') await sql.raw(error ? 'rollback' : 'commit').execute(db);
  if (!error) return;
  const newer = /previously executed migration/.test(messageOf(error));
  throw new TowlineError(
    newer ? 'The database was written by a newer Towline' : `The database cannot be opened: ${messageOf(error)}`,
  );
}
