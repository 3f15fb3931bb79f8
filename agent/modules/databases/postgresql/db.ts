import { extname } from 'node:path';
import { split } from '#shared/python/shlex.ts';
import type { Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { flags } from '../../../module/flags.ts';
import { defineModule, fail, type Result } from '../../../module/module.ts';
import { type Args, bool, choice, path, str } from '../../../module/params.ts';
import { program } from '../../../module/run.ts';
import { dumpTo, restoreFrom, runTool } from '../dump-file.ts';
import { using } from '../session.ts';
import { checkTrust, connect, type PostgresSession, quoteName, quoteText } from './connection.ts';
import { environmentOf, loginOf, loginParams } from './login.ts';

const params = {
  name: str('The database.', { required: true, aliases: ['db'] }),
  state: choice('What should be.', ['present', 'absent', 'dump', 'restore', 'rename'], { default: 'present' }),
  owner: str('The role that owns it.'),
  template: str('The database that a new one is copied from.'),
  encoding: str('Its encoding.'),
  lc_collate: str('Its order of sorting.'),
  lc_ctype: str('Its classes of characters.'),
  icu_locale: str('Its ICU locale.'),
  locale_provider: str('`icu` or `libc`.'),
  conn_limit: str('How many may connect at once.'),
  tablespace: path('Its tablespace.'),
  comment: str("Its comment. '' removes it."),
  force: bool('End its connections before dropping it.', { default: false }),
  target: path('The new name, or the dump: .sql, .tar, .pgc, .dir, .gz, .bz2, .xz or .zst.'),
  target_opts: str('More arguments for pg_dump, pg_restore or psql.', { default: '' }),
  dump_extra_args: str('More arguments for pg_dump.', { default: '' }),
  maintenance_db: str('The database to connect to.', { default: 'postgres' }),
  ...loginParams,
};
type DbArgs = Args<typeof params>;

/** pg_database's row, whose columns differ between versions, and what its numbers stand for. */
type Database = Readonly<Record<string, string | number | null>>;

async function findDatabase(session: PostgresSession, name: string, encoding = ''): Promise<Database | undefined> {
  const sql = `SELECT to_jsonb(d) || jsonb_build_object(
      'owner', pg_get_userbyid(datdba), 'tablespace', spcname, 'comment', shobj_description(d.oid, 'pg_database'),
      'encoding', CASE encoding WHEN pg_char_to_encoding($2) THEN $2 ELSE pg_encoding_to_char(encoding) END
    ) AS database FROM pg_database d JOIN pg_tablespace t ON t.oid = dattablespace WHERE datname = $1`;
  return (await session.row<{ database: Database }>(sql, name, encoding))?.database;
}

async function* create(session: PostgresSession, args: DbArgs): Changes {
  const names = { OWNER: args.owner, TEMPLATE: args.template, TABLESPACE: args.tablespace };
  const { encoding, lc_collate, lc_ctype, icu_locale, locale_provider } = args;
  const texts = { encoding, lc_collate, lc_ctype, icu_locale, locale_provider };
  const clauses = [
    ...Object.entries(names).map(([keyword, name]) => name && `${keyword} ${quoteName(name)}`),
    ...Object.entries(texts).map(([keyword, text]) => text && `${keyword.toUpperCase()} ${quoteText(text)}`),
    args.conn_limit && `CONNECTION LIMIT ${args.conn_limit}`,
  ];
  yield* session.change([`CREATE DATABASE ${quoteName(args.name)}`, ...clauses.filter(Boolean)].join(' '));
}

async function* alter(session: PostgresSession, args: DbArgs, own: Database): Changes {
  const fixed = [
    ['database encoding', args.encoding, own.encoding],
    ['LC_COLLATE', args.lc_collate, own.datcollate],
    ['LC_CTYPE', args.lc_ctype, own.datctype],
    ['ICU_LOCALE', args.icu_locale, own.datlocale ?? own.daticulocale],
    ['LOCALE_PROVIDER', args.locale_provider, { c: 'libc', i: 'icu', b: 'builtin' }[String(own.datlocprovider)]],
  ];
  for (const [what, wanted, current] of fixed) {
    if (wanted && wanted !== current) fail(`Changing ${what} is not supported. It is now ${current}.`);
  }
  const { owner, conn_limit: limit, tablespace } = args;
  const start = `ALTER DATABASE ${quoteName(args.name)}`;
  if (owner && owner !== own.owner) yield* session.change(`${start} OWNER TO ${quoteName(owner)}`);
  if (limit && Number(limit) !== own.datconnlimit) yield* session.change(`${start} CONNECTION LIMIT ${limit}`);
  if (tablespace && tablespace !== own.tablespace)
    yield* session.change(`${start} SET TABLESPACE ${quoteName(tablespace)}`);
}

async function* drop(session: PostgresSession, { name, force }: DbArgs): Changes {
  const server = await session.row<{ version: number }>("SELECT current_setting('server_version_num')::int AS version");
  const canForce = (server?.version ?? 0) >= 130_000;
  if (force && !canForce) {
    yield* session.change(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = ${quoteText(name)}`);
  }
  yield* session.change(`DROP DATABASE ${quoteName(name)}${force && canForce ? ' WITH (FORCE)' : ''}`);
}

async function* converge(session: PostgresSession, args: DbArgs): Changes {
  const { name, state, target = '' } = args;
  const own = await findDatabase(session, name, args.encoding);
  if (state === 'absent' && own) yield* drop(session, args);
  if (state === 'rename') {
    const isTaken = (await findDatabase(session, target)) !== undefined;
    if (isTaken === (own !== undefined)) fail(`one of the databases ${name} and ${target} must exist, and only one`);
    if (own) yield* session.change(`ALTER DATABASE ${quoteName(name)} RENAME TO ${quoteName(target)}`);
  }
  if (state !== 'present') return;
  yield* own ? alter(session, args, own) : create(session, args);
  yield* session.ensureComment(`DATABASE ${quoteName(name)}`, own?.comment?.toString(), args.comment);
}

const ARCHIVES: Readonly<Record<string, string>> = { '.tar': 'tar', '.pgc': 'custom', '.dir': 'directory' };

async function* transfer(args: DbArgs, host: Host): Changes<Result> {
  const { state, target = '' } = args;
  const format = ARCHIVES[extname(target)];
  const isDump = state === 'dump';
  const argv = [
    program(host, isDump ? 'pg_dump' : format ? 'pg_restore' : 'psql'),
    // Without --dbname pg_restore only prints. Left empty, the name comes from the environment.
    ...flags({ '--no-password': true, [`--format=${format}`]: format, '--dbname=': !isDump }),
    ...split(isDump ? args.dump_extra_args : ''),
    ...split(args.target_opts),
  ];
  const command = { argv, env: environmentOf(loginOf(args, args.name, host)) };
  // pg_dump makes a folder itself, and pg_restore needs to seek in its file.
  const byName = isDump ? format === 'directory' : format !== undefined;
  const result = yield* byName
    ? runTool({ ...command, argv: [...argv, isDump ? '--file' : '--', host.realPath(target)] })
    : (isDump ? dumpTo : restoreFrom)(host, target, command);
  const cmd = argv.join(' ');
  return { msg: result?.stdout, stderr: result?.stderr, rc: result?.rc, cmd, executed_commands: [cmd] };
}

export default defineModule({
  name: 'community.postgresql.postgresql_db',
  summary: 'Create, drop, rename, dump or restore a PostgreSQL database.',
  params,
  rules: {
    requiredIf: [
      ['state', 'dump', ['target']],
      ['state', 'restore', ['target']],
      ['state', 'rename', ['target']],
    ],
  },

  converge(args, host) {
    checkTrust(args, args.name, args.owner, args.template, args.encoding, args.tablespace, args.comment);
    if (!/^(?:-?\d+)?$/.test(args.conn_limit ?? '')) fail('conn_limit must be a whole number');
    if (args.state === 'dump' || args.state === 'restore') return transfer(args, host);
    return using(connect(args, args.maintenance_db, host), async function* (session) {
      yield* converge(session, args);
      return { db: args.name, executed_commands: session.statements };
    });
  },
});
