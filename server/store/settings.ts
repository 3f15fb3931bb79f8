import type { Seal } from './seal.ts';
import type { Database } from './tables.ts';

export async function readSetting<T>(db: Database, seal: Seal, name: string): Promise<T | undefined> {
  const row = await db.selectFrom('settings').select('value').where('name', '=', name).executeTakeFirst();
  return row && seal.openJson<T>(row.value, `setting ${name}`);
}

export async function writeSetting(db: Database, seal: Seal, name: string, setting: unknown): Promise<void> {
  const value = seal.closeJson(setting, `setting ${name}`);
  await db
    .insertInto('settings')
    .values({ name, value })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
    .execute();
}
