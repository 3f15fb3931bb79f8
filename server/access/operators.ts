import { hashOf } from '#shared/wire/content.ts';
import { formatOperatorToken, parseOperatorToken } from '#shared/wire/operator-token.ts';
import type { Fleet } from '../fleet.ts';
import { Refusal } from '../refusal.ts';
import type { Row } from '../store/tables.ts';
import { audit } from './audit.ts';
import { newSecret } from './secrets.ts';

export type Operator = Row<'operators'>;

const LIFETIMES = { session: 12 * 3_600_000, link: 15 * 60_000 };

async function byHash({ store }: Fleet, hash: string): Promise<Operator | undefined> {
  const operator = await store.db.selectFrom('operators').selectAll().where('token', '=', hash).executeTakeFirst();
  return operator && (operator.expires_at ?? Number.POSITIVE_INFINITY) > Date.now() ? operator : undefined;
}

export async function operatorOfToken(fleet: Fleet, token: string): Promise<Operator | undefined> {
  const parsed = parseOperatorToken(token);
  return parsed && byHash(fleet, hashOf(parsed.secret));
}

interface NewOperator {
  readonly name: string;
  readonly role: Operator['role'];
  readonly seconds?: number | undefined;
}

/** Gives the token, which is not stored. */
export async function addOperator(fleet: Fleet, actor: string, { name, role, seconds }: NewOperator): Promise<string> {
  const [secret, now] = [newSecret(), Date.now()];
  await fleet.store.write(async (db) => {
    if (await db.selectFrom('operators').select('name').where('name', '=', name).executeTakeFirst()) {
      throw new Refusal(
        409,
        `There is already an operator named ${name}`,
        `First run 'towline revoke --operator ${name}'.`,
      );
    }
    const expires_at = seconds === undefined ? null : now + seconds * 1000;
    await db
      .insertInto('operators')
      .values({ name, role, token: hashOf(secret), created_at: now, expires_at })
      .execute();
    await audit(db, actor, 'add operator', name, role);
  });
  return formatOperatorToken(secret, fleet.tls === 'pinned' ? fleet.keys.authorities.at(-1) : undefined);
}

export async function removeOperator({ store }: Fleet, actor: string, name: string): Promise<void> {
  await store.write(async (db) => {
    const removed = await db.deleteFrom('operators').where('name', '=', name).returning('name').executeTakeFirst();
    if (!removed) throw new Refusal(404, `There is no operator named ${name}`);
    await audit(db, actor, 'revoke operator', name);
  });
}

/** A session or sign-in link lasts no longer than the token that it came from. */
export async function openSession({ store }: Fleet, { token }: Operator, kind: 'session' | 'link'): Promise<string> {
  const secret = newSecret();
  const row = { secret: hashOf(secret), kind, token, expires_at: Date.now() + LIFETIMES[kind] };
  await store.write(async (db) => {
    await db.deleteFrom('sessions').where('expires_at', '<', Date.now()).execute();
    await db.insertInto('sessions').values(row).execute();
  });
  return secret;
}

export async function closeSession({ store }: Fleet, secret: string): Promise<boolean> {
  const { numDeletedRows } = await store.write((db) =>
    db.deleteFrom('sessions').where('secret', '=', hashOf(secret)).executeTakeFirstOrThrow(),
  );
  return numDeletedRows > 0;
}

/** A link is used up by this. */
export async function operatorOfSession(
  fleet: Fleet,
  secret: string,
  kind: 'session' | 'link',
): Promise<Operator | undefined> {
  const session = await fleet.store.db
    .selectFrom('sessions')
    .select('token')
    .where('secret', '=', hashOf(secret))
    .where('kind', '=', kind)
    .where('expires_at', '>', Date.now())
    .executeTakeFirst();
  if (!session || (kind === 'link' && !(await closeSession(fleet, secret)))) return undefined;
  return byHash(fleet, session.token);
}
