import { TowlineError } from '#shared/source/error.ts';
import type { Dict } from '#shared/values/value.ts';
import { decodeData, type Encoded, encode } from '#shared/wire/codec.ts';
import type { Fleet } from '../fleet.ts';
import { inSlices } from '../pacing.ts';
import type { Seal } from '../store/seal.ts';
import type { Database } from '../store/tables.ts';

/** Something that hosts report, which other hosts' shares may be made from. */
export type Topic = 'hosts' | 'names' | 'exports' | `fact ${string}`;

const MAX_FACTS = 5000;
const FACT_NAME = /^[^\p{C}]{1,200}$/u;

/** Clocks and counters, whose change wakes nobody: whole facts, and members at any depth. */
const RESTLESS_FACTS = /^(date_time|uptime_seconds|memfree_mb|swapfree_mb|memory_mb|loadavg|env)$/;
const RESTLESS_MEMBERS = /"(?:size|block|inode)_(?:available|used)",\d+/g;

function steady(name: string, value: string | undefined): string | undefined {
  return value && (RESTLESS_FACTS.test(name) ? name : value.replace(RESTLESS_MEMBERS, ''));
}

export async function reportedVersion(db: Database, topics?: readonly string[]): Promise<number> {
  if (topics === undefined) {
    const { newest } = await db
      .selectFrom('reported')
      .select((row) => row.fn.max('version').as('newest'))
      .executeTakeFirstOrThrow();
    return newest ?? 0;
  }
  let newest = 0;
  await inSlices(topics, async (slice) => {
    const rows = await db.selectFrom('reported').select('version').where('topic', 'in', slice).execute();
    newest = Math.max(newest, ...rows.map(({ version }) => version));
  });
  return newest;
}

async function noteChanges(db: Database, topics: readonly Topic[]): Promise<void> {
  const version = (await reportedVersion(db)) + 1;
  await inSlices(topics, (slice) =>
    db
      .insertInto('reported')
      .values(slice.map((topic) => ({ topic, version })))
      .onConflict((conflict) => conflict.column('topic').doUpdateSet({ version }))
      .execute(),
  );
}

/** Exports may hold secrets, so they are sealed. Tells whether they changed. */
export async function noteExports(
  db: Database,
  seal: Seal,
  host: string,
  before: Buffer | null,
  exports: Encoded,
): Promise<boolean> {
  const [text, place] = [JSON.stringify(encode(decodeData(exports))), `exports ${host}`];
  if (before && seal.open(before, place).toString() === text) return false;
  await db
    .updateTable('hosts')
    .set({ exports: seal.close(text, place) })
    .where('name', '=', host)
    .execute();
  await noteChanges(db, ['exports']);
  return true;
}

/** Each fact is a row, so a query or a share reads only those that it names. */
export async function storeFacts(fleet: Fleet, host: string, facts: Encoded): Promise<void> {
  const given = new Map(
    [...(decodeData(facts) as Dict)].map(([name, value]) => [String(name), JSON.stringify(encode(value))]),
  );
  if (given.size > MAX_FACTS) throw new TowlineError(`A host may report at most ${MAX_FACTS} facts`);
  if (![...given.keys()].every((name) => FACT_NAME.test(name))) {
    throw new TowlineError("A fact's name has 1 to 200 characters, none of them a control character");
  }
  const changed = await fleet.store.write(async (db) => {
    const rows = await db.selectFrom('facts').select(['name', 'value']).where('host', '=', host).execute();
    const stored = new Map(rows.map(({ name, value }) => [name, value]));
    const differing = [...new Set([...stored.keys(), ...given.keys()])].filter(
      (name) => stored.get(name) !== given.get(name),
    );
    const gone = differing.filter((name) => !given.has(name));
    await inSlices(gone, (names) =>
      db.deleteFrom('facts').where('host', '=', host).where('name', 'in', names).execute(),
    );
    await inSlices(
      differing.filter((name) => given.has(name)),
      (names) =>
        db
          .insertInto('facts')
          .values(names.map((name) => ({ name, host, value: given.get(name) as string })))
          .onConflict((conflict) =>
            conflict.columns(['name', 'host']).doUpdateSet((row) => ({ value: row.ref('excluded.value') })),
          )
          .execute(),
    );
    await db.updateTable('hosts').set({ facts_at: Date.now() }).where('name', '=', host).execute();
    const topics = differing
      .filter((name) => steady(name, stored.get(name)) !== steady(name, given.get(name)))
      .map((name): Topic => `fact ${name}`);
    if (stored.size === 0) topics.push('hosts');
    if (differing.some((name) => !stored.has(name))) topics.push('names');
    if (topics.length > 0) await noteChanges(db, topics);
    return topics.length > 0;
  });
  if (changed) fleet.background(fleet.refreshShares());
}

/** A topic as pairs: a host or name, and an Encoded as JSON. */
export async function readTopic(
  { store: { db }, seal }: Pick<Fleet, 'store' | 'seal'>,
  topic: Topic,
): Promise<[string, string][]> {
  if (topic === 'hosts' || topic === 'names') {
    const rows = await (topic === 'hosts'
      ? db.selectFrom('hosts').select('name').where('facts_at', 'is not', null).orderBy('name').execute()
      : db.selectFrom('facts').select('name').distinct().orderBy('name').execute());
    return rows.map(({ name }) => [name, 'null']);
  }
  if (topic === 'exports') {
    const rows = await db.selectFrom('hosts').select(['name', 'exports']).where('exports', 'is not', null).execute();
    return rows.map(({ name, exports }) => [name, seal.open(exports as Buffer, `exports ${name}`).toString()]);
  }
  const name = topic.slice('fact '.length);
  if (!FACT_NAME.test(name)) return [];
  const rows = await db.selectFrom('facts').select(['host', 'value']).where('name', '=', name).execute();
  return rows.map(({ host, value }) => [host, value]);
}
