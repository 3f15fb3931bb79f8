import type { Updateable } from 'kysely';
import type { Pause } from '#shared/wire/fields.ts';
import { audit, listNames } from '../access/audit.ts';
import { newId } from '../access/secrets.ts';
import type { Fleet } from '../fleet.ts';
import { inSlices } from '../pacing.ts';
import type { Row, Tables } from '../store/tables.ts';

type Hosts = readonly string[];

async function steer(
  { store }: Fleet,
  hosts: Hosts,
  values: Updateable<Tables['hosts']>,
  [actor, action, detail]: [actor: string, action: string, detail?: string],
): Promise<void> {
  await store.write(async (db) => {
    await inSlices(hosts, (names) => db.updateTable('hosts').set(values).where('name', 'in', names).execute());
    await audit(db, actor, action, listNames(hosts), detail);
  });
  store.signal({ kind: 'wake', hosts });
}

/** Gives the id that the hosts' reports will carry. */
export async function convergeHosts(fleet: Fleet, actor: string, hosts: Hosts): Promise<string> {
  const converge = newId();
  await steer(fleet, hosts, { converge }, [actor, 'converge']);
  return converge;
}

export function pauseHosts(fleet: Fleet, hosts: Hosts, pause: Pause): Promise<void> {
  return steer(fleet, hosts, { pause: JSON.stringify(pause), pause_until: pause.until }, [
    pause.by,
    'pause',
    pause.reason,
  ]);
}

export function resumeHosts(fleet: Fleet, actor: string, hosts: Hosts): Promise<void> {
  return steer(fleet, hosts, { pause: null, pause_until: null }, [actor, 'resume']);
}

export function askForNewCredentials(fleet: Fleet, actor: string, hosts: Hosts): Promise<void> {
  return steer(fleet, hosts, { rotate_at: Date.now() }, [actor, 'rotate credential']);
}

export async function liftExpiredPauses({ store }: Fleet): Promise<void> {
  const now = Date.now();
  if (!(await store.db.selectFrom('hosts').select('name').where('pause_until', '<=', now).limit(1).executeTakeFirst()))
    return;
  const lifted = await store.write((db) =>
    db
      .updateTable('hosts')
      .set({ pause: null, pause_until: null })
      .where('pause_until', '<=', now)
      .returning('name')
      .execute(),
  );
  store.signal({ kind: 'wake', hosts: lifted.map(({ name }) => name) });
}

export async function noteLocalPause({ store }: Fleet, host: string, pause: Pause | null): Promise<void> {
  const local_pause = pause && JSON.stringify(pause);
  await store.write(async (db) => {
    const before = await db.selectFrom('hosts').select('local_pause').where('name', '=', host).executeTakeFirst();
    if (before?.local_pause === local_pause) return;
    await db.updateTable('hosts').set({ local_pause }).where('name', '=', host).execute();
    await audit(db, `host ${host}`, pause ? 'pause' : 'resume', host, pause ? `${pause.by}: ${pause.reason}` : '');
  });
}

/** The pause that is in force, whether it was made centrally or on the host. */
export function pauseOf(
  host: Pick<Row<'hosts'>, 'pause' | 'local_pause'>,
  now: number,
): (Pause & { local: boolean }) | undefined {
  for (const stored of [host.pause, host.local_pause]) {
    const pause: Pause | undefined = stored === null ? undefined : JSON.parse(stored);
    if (pause && (pause.until ?? Number.POSITIVE_INFINITY) > now) return { ...pause, local: stored !== host.pause };
  }
  return undefined;
}
