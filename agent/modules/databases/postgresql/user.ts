import { str as text } from '#shared/python/repr.ts';
import type { Changes } from '../../../module/change.ts';
import { defineModule, Failure, fail, type Result } from '../../../module/module.ts';
import { type Args, bool, choice, int, mapping, str } from '../../../module/params.ts';
import { using } from '../session.ts';
import { checkTrust, connect, type PostgresSession, quoteName, quoteText } from './connection.ts';
import { loginParams } from './login.ts';
import { hasPassword } from './password.ts';

const params = {
  name: str('The role.', { required: true, aliases: ['user'] }),
  state: choice('Whether it exists.', ['present', 'absent'], { default: 'present' }),
  password: str("Its password, or an MD5 or SCRAM hash of it. '' removes it.", { secret: true }),
  encrypted: bool('PostgreSQL 10 and later refuse false.', { default: true }),
  no_password_changes: bool("Leave an existing role's password alone.", { default: false }),
  role_attr_flags: str('Attributes such as `CREATEDB,NOLOGIN`.', { default: '' }),
  expires: str('When its password expires, or `infinity`.'),
  conn_limit: int('How many connections it may have.'),
  comment: str("Its comment. '' removes it."),
  configuration: mapping('Its own values of server settings.'),
  reset_unspecified_configuration: bool('Remove the settings that `configuration` lacks.', { default: false }),
  quote_configuration_values: bool('If false, the values are SQL, as a `search_path` needs.', { default: true }),
  fail_on_user: bool('Fail if the role cannot be dropped.', { default: true, aliases: ['fail_on_role'] }),
  login_db: str('The database to connect to.', { aliases: ['db'] }),
  ...loginParams,
};
type UserArgs = Args<typeof params>;

const FLAG_COLUMNS = {
  SUPERUSER: 'rolsuper',
  CREATEROLE: 'rolcreaterole',
  CREATEDB: 'rolcreatedb',
  INHERIT: 'rolinherit',
  LOGIN: 'rolcanlogin',
  REPLICATION: 'rolreplication',
  BYPASSRLS: 'rolbypassrls',
} as const;

interface Role extends Readonly<Record<(typeof FLAG_COLUMNS)[keyof typeof FLAG_COLUMNS], boolean>> {
  readonly rolconnlimit: number;
  readonly rolconfig: string[] | null;
  readonly comment: string | null;
  readonly expiresThen: boolean | null;
  readonly mayReadPassword: boolean;
}

function differingFlags(written: string, role: Role | undefined): string[] {
  const flags = written.split(',').map((flag) => flag.trim().toUpperCase());
  return [...new Set(flags)].filter(Boolean).filter((flag) => {
    const [, column] = Object.entries(FLAG_COLUMNS).find(([name]) => name === flag.replace(/^NO/, '')) ?? [];
    if (!column)
      fail(`role_attr_flags takes ${Object.keys(FLAG_COLUMNS).join(', ')}, each also with NO, but not ${flag}`);
    return role?.[column] !== !flag.startsWith('NO');
  });
}

async function needsPassword(session: PostgresSession, args: UserArgs, role: Role | undefined): Promise<boolean> {
  if (args.password === undefined || (role && args.no_password_changes)) return false;
  if (!role?.mayReadPassword) return true;
  const sql = "SELECT rolpassword, current_setting('password_encryption') AS method FROM pg_authid WHERE rolname = $1";
  const row = await session.row<{ rolpassword: string | null; method: string }>(sql, args.name);
  return !row || !hasPassword(args.name, row.rolpassword, args.password, row.method);
}

async function* ensureSettings(session: PostgresSession, args: UserArgs, role: Role | undefined): Changes {
  const start = `ALTER ROLE ${quoteName(args.name)}`;
  const split = (entry: string): [string, string] => [
    entry.split('=', 1).join().toLowerCase(),
    entry.slice(entry.indexOf('=') + 1),
  ];
  const own = new Map(role?.rolconfig?.map(split));
  const wanted = new Map(
    Array.from(args.configuration ?? [], ([name, value]) => [text(name).toLowerCase(), text(value)]),
  );
  for (const name of args.reset_unspecified_configuration ? own.keys() : []) {
    if (!wanted.has(name)) yield* session.change(`${start} RESET ${quoteName(name)};`);
  }
  // The server stores SQL in a form of its own, which differs in quotes and spaces.
  const plain = (value = ''): string => (args.quote_configuration_values ? value : value.replace(/['"]|(?<=,) +/g, ''));
  for (const [name, value] of wanted) {
    if (own.has(name) && plain(own.get(name)) === plain(value)) continue;
    yield* session.change(
      `${start} SET ${quoteName(name)} TO ${args.quote_configuration_values ? quoteText(value) : value};`,
    );
  }
}

async function* ensureRole(session: PostgresSession, args: UserArgs, role: Role | undefined): Changes {
  const { password = '', expires, conn_limit: limit } = args;
  const clauses = [
    ...differingFlags(args.role_attr_flags, role),
    expires && !role?.expiresThen && `VALID UNTIL ${quoteText(expires)}`,
    limit !== undefined && limit !== role?.rolconnlimit && `CONNECTION LIMIT ${limit}`,
  ].filter(Boolean);
  const setsPassword = await needsPassword(session, args, role);
  const statement = (secret: string): string => {
    const clause = password ? `${args.encrypted ? '' : 'UN'}ENCRYPTED PASSWORD ${secret}` : 'PASSWORD NULL';
    return [
      role ? 'ALTER' : 'CREATE',
      'USER',
      quoteName(args.name),
      ...(setsPassword ? [clause] : []),
      ...clauses,
    ].join(' ');
  };
  if (!role || setsPassword || clauses.length > 0)
    yield* session.change(statement(quoteText(password)), statement('********'));
  yield* session.ensureComment(`ROLE ${quoteName(args.name)}`, role?.comment, args.comment);
  yield* ensureSettings(session, args, role);
}

async function* drop(session: PostgresSession, args: UserArgs): Changes<Result> {
  try {
    yield* session.change(`DROP USER ${quoteName(args.name)}`);
    return { user_removed: true };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (args.fail_on_user) fail(`Unable to remove user: ${error.message}`);
    return { user_removed: false, changed: false };
  }
}

export default defineModule({
  name: 'community.postgresql.postgresql_user',
  summary: 'Manage a PostgreSQL role.',
  params,

  converge(args, host) {
    checkTrust(args, args.name, args.expires, args.comment);
    if (!args.quote_configuration_values) checkTrust(args, ...[...(args.configuration?.values() ?? [])].map(text));
    return using(connect(args, args.login_db, host), async function* (session) {
      const sql = `SELECT *, shobj_description(oid, 'pg_authid') AS comment, rolvaliduntil = $2 AS "expiresThen",
        has_table_privilege('pg_authid', 'SELECT') AS "mayReadPassword" FROM pg_roles WHERE rolname = $1`;
      const role = await session.row<Role>(sql, args.name, args.expires || null);
      if (args.state === 'present') yield* ensureRole(session, args, role);
      const removal = args.state === 'absent' && role ? yield* drop(session, args) : {};
      return { user: args.name, ...removal, queries: session.statements };
    });
  },
});
