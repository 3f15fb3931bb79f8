import { equals } from '#shared/python/compare.ts';
import { parseJson, toJson } from '#shared/python/json.ts';
import { type Dict, isDict } from '#shared/values/value.ts';
import type { Changes } from '../../../module/change.ts';
import { defineModule, fail, type Result } from '../../../module/module.ts';
import { type Args, bool, choice, int, mapping, raw, str } from '../../../module/params.ts';
import { using } from '../session.ts';
import {
  type Credentials,
  expiry,
  identification,
  limits,
  lock,
  requirement,
  storedCredentials,
  type UserRow,
  wantedCredentials,
} from './account.ts';
import { connect, loginParams, type MysqlSession } from './connection.ts';
import { ensureGrants, type Grants, wantedGrants } from './privileges.ts';

const params = {
  name: str("The user's name. '' is the anonymous user.", { required: true, aliases: ['user'] }),
  host: str('The host part of the account.', { default: 'localhost' }),
  host_all: bool('Act on every existing account of that name.', { default: false }),
  state: choice('Whether the account exists.', ['present', 'absent'], { default: 'present' }),
  password: str('The password, for mysql_native_password.', { secret: true }),
  encrypted: bool('`password` is already a hash.', { default: false }),
  update_password: choice(
    "When the password is set. `on_new_username` gives a new account the password of its name's other accounts.",
    ['always', 'on_create', 'on_new_username'],
    { default: 'always' },
  ),
  plugin: str('The authentication plugin.'),
  plugin_hash_string: str('What the plugin stores.', { secret: true }),
  plugin_auth_string: str("The plugin's password, or the PAM service.", { secret: true }),
  salt: str("20 characters that make the hash of MySQL's SHA-256 plugins the same each time."),
  priv: raw('Privileges, as `db.table:PRIV,PRIV/db.*:ALL` or a dict.'),
  append_privs: bool('Keep other privileges.', { default: false }),
  subtract_privs: bool('Revoke these privileges, and keep the others.', { default: false }),
  column_case_sensitive: bool("If false, columns' names in `priv` are made upper case.", { default: true }),
  tls_requires: mapping('SSL, X509, or any of SUBJECT, ISSUER and CIPHER.'),
  resource_limits: mapping('Limits such as MAX_USER_CONNECTIONS.'),
  password_expire: choice('When the password expires.', ['now', 'never', 'default', 'interval']),
  password_expire_interval: int('Days, for `interval`.'),
  locked: bool('Whether the account is locked.'),
  attributes: mapping("MySQL 8's notes on an account. A null removes one."),
  session_vars: mapping('Session variables to set first.'),
  force_context: bool('Run in the `mysql` database, for replication filters.', { default: false }),
  ...loginParams,
};
export type UserArgs = Args<typeof params>;

async function accountsNamed(session: MysqlSession, name: string): Promise<UserRow[]> {
  const rows = await session.rows<object>('SELECT * FROM mysql.user WHERE User = ?', [name]);
  return rows
    .map((row) =>
      Object.fromEntries(Object.entries(row).map(([column, value]) => [column.toLowerCase(), String(value ?? '')])),
    )
    .filter((row) => row.is_role !== 'Y');
}

function accountSql(session: MysqlSession, name: string, host = ''): string {
  return `${session.quote(name)}@${session.quote(host)}`;
}

async function definitionOf(session: MysqlSession, account: string): Promise<string> {
  const [row = {}] = await session.rows<object>(`SHOW CREATE USER ${account}`);
  return String(Object.values(row)[0]).replace(/`[^`]*`|'(?:\\.|[^'\\])*'/g, '');
}

async function attributesOf(session: MysqlSession, { user, host }: UserRow): Promise<Dict> {
  const sql = 'SELECT attribute AS json FROM information_schema.user_attributes WHERE user = ? AND host = ?';
  const [row] = await session.rows<{ json: string | null }>(sql, [user, host]);
  const attributes = parseJson(row?.json ?? '{}');
  return isDict(attributes) ? attributes : new Map();
}

/** The credentials that all accounts of a name share, if they do. */
function sharedCredentials(rows: readonly UserRow[]): Credentials | undefined {
  const all = rows.map(storedCredentials);
  return new Set(all.map(({ plugin, stored }) => `${plugin} ${stored}`)).size === 1 ? all[0] : undefined;
}

interface Wanted {
  readonly credentials: Credentials | undefined;
  readonly grants: Grants | undefined;
}

/** Makes the account if there is no `row` for it. */
async function* ensureAccount(
  session: MysqlSession,
  args: UserArgs,
  { credentials, grants }: Wanted,
  row: UserRow | undefined,
): Changes<{ changed: boolean; passwordChanged: boolean; attributes: Dict }> {
  const sql = accountSql(session, args.name, row?.host ?? args.host.toLowerCase());
  const needsDefinition = row && (args.locked !== undefined || args.password_expire);
  const definition = needsDefinition ? await definitionOf(session, sql) : '';
  const own: Dict = row && args.attributes ? await attributesOf(session, row) : new Map();
  const patch = new Map([...(args.attributes ?? [])].filter(([key, value]) => !equals(own.get(key) ?? null, value)));
  const [identified, expires] = [identification(session, credentials, row), expiry(args, definition, row)];
  const clauses = [
    identified,
    requirement(session, args.tls_requires, row),
    limits(args.resource_limits, row),
    lock(args.locked, definition),
    expires,
    patch.size > 0 ? `ATTRIBUTE ${session.quote(toJson(patch))}` : '',
  ].filter(Boolean);

  const alters = !row || clauses.length > 0;
  if (alters) yield* session.change([row ? 'ALTER' : 'CREATE', 'USER', sql, ...clauses].join(' '));
  const manner = args.append_privs ? 'append' : args.subtract_privs ? 'subtract' : 'replace';
  const granted =
    grants !== undefined && (yield* ensureGrants(session, { name: args.name, sql, isNew: !row }, grants, manner));
  const attributes = new Map([...new Map([...own, ...patch])].filter(([, value]) => value !== null));
  return { changed: alters || granted, passwordChanged: Boolean(identified || expires), attributes };
}

async function prepare(session: MysqlSession, args: UserArgs): Promise<void> {
  if (args.force_context) await session.rows('USE mysql');
  await session.setVariables(args.session_vars);
  if (args.attributes && session.isMariaDb) fail('MariaDB has no user attributes');
}

async function* converge(session: MysqlSession, args: UserArgs): Changes<Result> {
  await prepare(session, args);
  const namesakes = await accountsNamed(session, args.name);
  const rows = namesakes.filter((row) => args.host_all || row.host?.toLowerCase() === args.host.toLowerCase());
  if (args.state === 'absent') {
    for (const row of rows) yield* session.change(`DROP USER ${accountSql(session, args.name, row.host)}`);
    return { msg: rows.length > 0 ? 'User deleted' : "User doesn't exist", password_changed: false, attributes: null };
  }

  const grants = args.priv === undefined ? undefined : wantedGrants(args.priv, args.column_case_sensitive);
  const given = wantedCredentials(args);
  if (rows.length === 0) {
    if (args.host_all) fail('host_all cannot be used to add a user');
    const shared = args.update_password === 'on_new_username' ? sharedCredentials(namesakes) : undefined;
    const { attributes } = yield* ensureAccount(session, args, { credentials: shared ?? given, grants }, undefined);
    return { msg: 'User added', password_changed: !shared, attributes: args.attributes ? attributes : null };
  }

  const wanted = { credentials: args.update_password === 'always' ? given : undefined, grants };
  const outcomes = [];
  for (const row of rows) outcomes.push(yield* ensureAccount(session, args, wanted, row));
  const changed = outcomes.some((outcome) => outcome.changed);
  return {
    changed,
    msg: changed ? 'User updated' : 'User unchanged',
    password_changed: outcomes.some((outcome) => outcome.passwordChanged),
    attributes: outcomes.at(-1)?.attributes,
  };
}

export default defineModule({
  name: 'community.mysql.mysql_user',
  summary: 'Manage a MySQL or MariaDB account and its privileges.',
  notes: ['Needs MySQL 5.7 or MariaDB 10.2, or later.'],
  params,
  rules: { requiredBy: [['salt', ['plugin', 'plugin_auth_string']]] },

  converge(args, host) {
    if (args.append_privs && args.subtract_privs) fail('append_privs and subtract_privs exclude each other');
    return using(connect(args, host), async function* (session) {
      return { user: args.name, ...(yield* converge(session, args)) };
    });
  },
});
