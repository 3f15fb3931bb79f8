import { hashOf } from '#shared/wire/content.ts';
import { LEASE_SECONDS } from '#shared/wire/protocol.ts';
import type { LeaseAnswer, LeaseRequest } from '#shared/wire/report.ts';
import type { Fleet } from '../fleet.ts';
import { Refusal } from '../refusal.ts';
import type { Store } from '../store/store.ts';
import type { Database } from '../store/tables.ts';

/** A run holds one for its play and one for its task. */
const MAX_FOR_HOLDER = 16;

async function standing(db: Database, name: string, holder: string, slots: number): Promise<LeaseAnswer> {
  const rows = await db
    .selectFrom('leases')
    .select('holder')
    .where('name', '=', name)
    .where('expires_at', '>', Date.now())
    .execute();
  const holders = rows.map((row) => row.holder);
  return { holders, granted: holders.includes(holder) || holders.length < slots };
}

async function take(store: Store, name: string, holder: string, slots: number, seconds: number): Promise<LeaseAnswer> {
  const seen = await standing(store.db, name, holder, slots);
  if (!seen.granted) return seen;
  return store.write(async (db) => {
    const { holders, granted } = await standing(db, name, holder, slots);
    if (!granted) return { holders, granted };
    await db.deleteFrom('leases').where('expires_at', '<=', Date.now()).execute();
    const others = await db
      .selectFrom('leases')
      .select('name')
      .where('holder', '=', holder)
      .where('name', '!=', name)
      .execute();
    if (others.length >= MAX_FOR_HOLDER) throw new Refusal(409, `A host may hold at most ${MAX_FOR_HOLDER} leases`);
    const expires_at = Date.now() + seconds * 1000;
    await db
      .insertInto('leases')
      .values({ name, holder, expires_at })
      .onConflict((conflict) => conflict.columns(['name', 'holder']).doUpdateSet({ expires_at }))
      .execute();
    return { granted, holders: [...new Set([...holders, holder])] };
  });
}

async function give(store: Store, name: string, holder: string): Promise<void> {
  await store.write((db) => db.deleteFrom('leases').where('name', '=', name).where('holder', '=', holder).execute());
}

/** Names from hosts are hashed, so none can be a duty's. */
export function takeLease({ store }: Fleet, host: string, { name, slots }: LeaseRequest): Promise<LeaseAnswer> {
  return take(store, hashOf(name), host, slots, LEASE_SECONDS);
}

export function giveLeaseBack({ store }: Fleet, host: string, { name }: LeaseRequest): Promise<void> {
  return give(store, hashOf(name), host);
}

const DUTY_SECONDS = 15;

/** Does the work unless another replica is doing it. */
export async function onDuty({ store, background }: Fleet, duty: string, work: () => Promise<void>): Promise<void> {
  const renew = (): Promise<LeaseAnswer> => take(store, duty, store.replica, 1, DUTY_SECONDS);
  if (!(await renew()).granted) return;
  const timer = setInterval(() => background(renew()), (DUTY_SECONDS * 1000) / 3);
  try {
    await work();
  } finally {
    clearInterval(timer);
    await give(store, duty, store.replica);
  }
}
