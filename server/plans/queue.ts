import type { Fleet } from '../fleet.ts';
import { inSlices } from '../pacing.ts';
import type { Database } from '../store/tables.ts';

/** A manifest carries one plan, so each host is given the oldest that still waits for it. Gives those that have one. */
export async function offerPlans(db: Database, hosts: readonly string[]): Promise<string[]> {
  const offered: string[] = [];
  await inSlices(hosts, async (names) => {
    const rows = await db
      .updateTable('hosts')
      .set((row) => ({
        plan: row
          .selectFrom('plans')
          .innerJoin('plan_hosts', 'plan_hosts.plan', 'id')
          .select('id')
          .whereRef('host', '=', 'hosts.name')
          .where('expires_at', '>', Date.now())
          .where('skipped', 'is', null)
          .where('result', 'is', null)
          .orderBy('created_at')
          .orderBy('id')
          .limit(1),
      }))
      .where('name', 'in', names)
      .returning(['name', 'plan'])
      .execute();
    offered.push(...rows.filter(({ plan }) => plan !== null).map(({ name }) => name));
  });
  return offered;
}

/** A host that did not answer a plan in time goes on to the next. */
export async function passExpiredPlans({ store }: Fleet): Promise<void> {
  const open = store.db.selectFrom('plans').select('id').where('expires_at', '>', Date.now());
  if (!(await open.limit(1).executeTakeFirst())) return;
  const held = await store.db
    .selectFrom('hosts')
    .select('name')
    .where('plan', 'not in', open)
    .where('plan', 'is not', null)
    .execute();
  if (held.length === 0) return;
  const names = held.map(({ name }) => name);
  store.signal({ kind: 'wake', hosts: await store.write((db) => offerPlans(db, names)) });
}
