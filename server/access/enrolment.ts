import { fnmatch } from '#shared/python/fnmatch.ts';
import { hashOf } from '#shared/wire/content.ts';
import { formatJoinString, type JoinAnswer, type JoinRequest } from '#shared/wire/enrolment.ts';
import type { Fleet } from '../fleet.ts';
import { inSlices } from '../pacing.ts';
import { Refusal } from '../refusal.ts';
import { placeNewHost } from '../rollouts/start.ts';
import type { Database } from '../store/tables.ts';
import { audit, listNames } from './audit.ts';
import { newId, newSecret } from './secrets.ts';

interface InvitationRequest {
  /** A name; or with `uses`, a pattern of names. */
  readonly host: string;
  readonly uses?: number | undefined;
  readonly seconds: number;
}

interface NewInvitation {
  readonly id: string;
  readonly join: string;
  readonly expiresAt: number;
}

export async function invite(
  fleet: Fleet,
  actor: string,
  { host, uses, seconds }: InvitationRequest,
): Promise<NewInvitation> {
  const [id, secret, expiresAt, reusable] = [newId(), newSecret(), Date.now() + seconds * 1000, uses !== undefined];
  if (!reusable && /[*?]/.test(host)) {
    throw new Refusal(400, `${host} is a pattern, not a host's name`, 'For a reusable join string, add --uses.');
  }
  const row = {
    id,
    secret: hashOf(secret),
    host,
    reusable: Number(reusable),
    remaining: uses ?? 1,
    expires_at: expiresAt,
    actor,
  };
  await fleet.store.write(async (db) => {
    await db.deleteFrom('invitations').where('expires_at', '<', Date.now()).execute();
    await db.insertInto('invitations').values(row).execute();
    await audit(db, actor, 'invite', host, reusable ? `${id}, for ${uses} hosts` : id);
  });
  const { url, tls, keys } = fleet;
  return {
    id,
    expiresAt,
    join: formatJoinString({ url, tls, trust: keys.trust, secret, host: reusable ? null : host }),
  };
}

export async function withdrawInvitation({ store }: Fleet, actor: string, id: string): Promise<void> {
  await store.write(async (db) => {
    const removed = await db.deleteFrom('invitations').where('id', '=', id).returning('host').executeTakeFirst();
    if (!removed) throw new Refusal(404, `There is no join string with the id ${id}`);
    await audit(db, actor, 'revoke join string', removed.host, id);
  });
}

/** Gives the invitation to use up, or nothing if this very request has succeeded before. */
async function checkJoin(db: Database, { secret, host, credential }: JoinRequest): Promise<string | undefined> {
  const known = await db
    .selectFrom('hosts')
    .select(['credential', 'joined_at'])
    .where('name', '=', host)
    .executeTakeFirst();
  if (known?.credential === hashOf(credential)) return undefined;
  const found = await db.selectFrom('invitations').selectAll().where('secret', '=', hashOf(secret)).executeTakeFirst();
  const hint = "Make another with 'towline token HOST'.";
  if (!found || found.expires_at <= Date.now())
    throw new Refusal(401, 'The join string is unknown or has expired', hint);
  if (found.remaining === 0) throw new Refusal(401, 'The join string has been used up', hint);
  if (found.reusable ? !fnmatch(host, found.host) : host !== found.host) {
    throw new Refusal(403, `The join string is for ${found.host}, not ${host}`);
  }
  if (found.reusable && known?.joined_at) {
    throw new Refusal(409, `${host} has joined before, so a reusable join string cannot take its name`, hint);
  }
  await checkUnused(db, credential);
  return found.id;
}

async function checkUnused(db: Database, credential: string, except = ''): Promise<void> {
  const hash = hashOf(credential);
  const holder = await db
    .selectFrom('hosts')
    .select('name')
    .where((row) => row.or([row('credential', '=', hash), row('next_credential', '=', hash)]))
    .executeTakeFirst();
  if (holder && holder.name !== except) throw new Refusal(409, 'Each host needs a credential of its own');
}

export async function join({ store, keys }: Fleet, request: JoinRequest): Promise<JoinAnswer> {
  const { host } = request;
  // A stranger's attempt is turned down without a write.
  await checkJoin(store.db, request);
  await store.write(async (db) => {
    const id = await checkJoin(db, request);
    if (id === undefined) return;
    await db
      .updateTable('invitations')
      .set((row) => ({ remaining: row('remaining', '-', 1) }))
      .where('id', '=', id)
      .execute();
    const now = Date.now();
    const fresh = {
      ...{ credential: hashOf(request.credential), joined_at: now, last_seen: now, ahead: 0 },
      ...{
        next_credential: null,
        revoked_at: null,
        boot: null,
        previous_boot: null,
        cloned_at: null,
        local_pause: null,
      },
      ...{ attempted_revision: null, applied_revision: null, last_run: null, last_run_at: null, progress: null },
    };
    await db
      .insertInto('hosts')
      .values({ name: host, ...fresh })
      .onConflict((conflict) => conflict.column('name').doUpdateSet(fresh))
      .execute();
    await placeNewHost(db, host);
    await audit(db, `host ${host}`, 'join', host, id);
  });
  store.signal({ kind: 'wake', hosts: [host] });
  return { host, handOvers: keys.handOversAfter(0) };
}

export async function offerCredential({ store }: Fleet, host: string, credential: string): Promise<void> {
  await store.write(async (db) => {
    await checkUnused(db, credential, host);
    await db
      .updateTable('hosts')
      .set({ next_credential: hashOf(credential) })
      .where('name', '=', host)
      .execute();
  });
}

/** Its runs and facts stay, so that hosts which read them go on until the inventory drops it. */
export async function revokeHosts(fleet: Fleet, actor: string, hosts: readonly string[]): Promise<void> {
  await fleet.store.write(async (db) => {
    const revoked = {
      credential: null,
      next_credential: null,
      revoked_at: Date.now(),
      revision: null,
      plan: null,
      progress: null,
    };
    await inSlices(hosts, async (names) => {
      await db
        .updateTable('hosts')
        .set(revoked)
        .where('name', 'in', names)
        .where('credential', 'is not', null)
        .execute();
      await db.deleteFrom('invitations').where('host', 'in', names).where('reusable', '=', 0).execute();
      await db.deleteFrom('rollout_hosts').where('host', 'in', names).execute();
      await db.deleteFrom('leases').where('holder', 'in', names).execute();
    });
    await audit(db, actor, 'revoke', listNames(hosts));
  });
  fleet.store.signal({ kind: 'wake', hosts });
  fleet.store.signal({ kind: 'rollout' });
}
