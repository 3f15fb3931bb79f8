import { resolve } from 'node:path';
import { split } from '#shared/python/shlex.ts';
import type { Command, Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { flags } from '../../../module/flags.ts';
import { defineModule, fail } from '../../../module/module.ts';
import { type Args, bool, choice, int, path, str, strings } from '../../../module/params.ts';
import { program } from '../../../module/run.ts';
import { dumpTo, restoreFrom } from '../dump-file.ts';
import { using } from '../session.ts';
import { connect, loginParams, type MysqlSession, quoteName } from './connection.ts';

const NOT_NEEDED = 'Has no effect: the password never passes through a shell, and a failure in a pipe is always seen.';

const params = {
  name: strings('The databases. `all` dumps or imports every one.', { required: true, aliases: ['db'] }),
  state: choice('What should be.', ['present', 'absent', 'dump', 'import'], { default: 'present' }),
  encoding: str('The character set of a new database, a dump or an import.', { default: '' }),
  collation: str('The collation of a new database.', { default: '' }),
  target: path('The dump: plain, or .gz, .bz2, .xz or .zst.'),
  chdir: path('The folder that an import runs in.'),
  force: bool('Go on after an SQL error in a dump or import.', { default: false }),
  single_transaction: bool('Dump in one transaction.', { default: false }),
  quick: bool('Dump row by row.', { default: true }),
  skip_lock_tables: bool('Dump without locking tables.', { default: false }),
  hex_blob: bool('Dump binary columns in hexadecimal.', { default: false }),
  ignore_tables: strings('Tables to leave out of a dump, as `database.table`.', { default: [] }),
  master_data: int("1 puts the binary log's position in a dump, and 2 as a comment.", { default: 0 }),
  dump_extra_args: str('More arguments for the dump program.'),
  restrict_config_file: bool('A dump or import reads no option file but `config_file`.', { default: false }),
  config_overrides_defaults: bool('Take host and port from the config file.', { default: false }),
  pipefail: bool(NOT_NEEDED),
  use_shell: bool(NOT_NEEDED),
  unsafe_login_password: bool(NOT_NEEDED),
  ...loginParams,
};
type DbArgs = Args<typeof params>;

/** A client program, logged in as we are. The password goes in a private option file, after the usual ones. */
function client(names: readonly [string, string], args: DbArgs, { login }: MysqlSession, host: Host): string[] {
  const usual = ['/etc/my.cnf', '/etc/mysql/my.cnf', args.config_file, `${host.env.HOME}/.my.cnf`];
  const included = (args.restrict_config_file ? [args.config_file] : usual).filter((file) => file && host.exists(file));
  const password = (login.password ?? '').replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');
  const lines = [...included.map((file) => `!include ${file}`), '[client]', `password="${password}"`, ''];
  const place = login.socketPath
    ? ['--protocol=socket', '--host=localhost', `--socket=${login.socketPath}`]
    : ['--protocol=tcp', `--host=${login.host}`, `--port=${login.port}`];
  return [
    host.which(names[0]) ?? program(host, names[1]),
    `--defaults-file=${host.stage(lines.join('\n'))}`,
    `--user=${login.user}`,
    ...place,
    ...flags({
      [`--ssl-ca=${args.ca_cert}`]: args.ca_cert,
      [`--ssl-cert=${args.client_cert}`]: args.client_cert,
      [`--ssl-key=${args.client_key}`]: args.client_key,
      [`--default-character-set=${args.encoding}`]: args.encoding,
      '--force': args.force,
    }),
  ];
}

function dumpCommand(args: DbArgs, names: string[], session: MysqlSession, host: Host): Command {
  const options = flags({
    '--single-transaction': args.single_transaction,
    '--quick': args.quick,
    '--skip-lock-tables': args.skip_lock_tables,
    '--hex-blob': args.hex_blob,
    [`--master-data=${args.master_data}`]: args.master_data > 0,
    '--all-databases': names.length === 0,
    '--databases': names.length > 1,
  });
  const ignored = args.ignore_tables.map((table) => `--ignore-table=${table}`);
  const tool = client(['mariadb-dump', 'mysqldump'], args, session, host);
  return { argv: [...tool, ...options, ...ignored, ...split(args.dump_extra_args ?? ''), '--', ...names] };
}

function importCommand(args: DbArgs, names: string[], session: MysqlSession, host: Host): Command {
  // With --database in place of the bare name, --one-database skips every statement.
  const only = names.flatMap((name) => ['--one-database', '--', name]);
  const unlogged = flags({ '--init-command=SET sql_log_bin = 0': !args.sql_log_bin });
  return { argv: [...client(['mariadb', 'mysql'], args, session, host), ...unlogged, ...only], cwd: args.chdir };
}

async function* converge(
  args: DbArgs,
  given: string[],
  session: MysqlSession,
  host: Host,
): Changes<string | undefined> {
  const { state } = args;
  const file = resolve(args.chdir ?? '.', args.target ?? '');
  const isAll = given.join() === 'all';
  if (isAll && (state === 'present' || state === 'absent')) fail("name may be 'all' only for a dump or an import");
  if (state === 'import' && given.length > 1) fail('an import takes one database');
  if (state === 'import' && !host.exists(file)) fail(`${file} does not exist`);
  const names = isAll ? [] : given;

  for (const name of names) {
    const exists =
      (await session.rows('SELECT 1 FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = ?', [name])).length > 0;
    if (exists && state === 'absent') yield* session.change(`DROP DATABASE ${quoteName(name)}`);
    if (exists || state === 'absent') continue;
    if (state === 'dump') fail(`the database ${name} does not exist`);
    const encoding = args.encoding && ` CHARACTER SET ${session.quote(args.encoding)}`;
    const collation = args.collation && ` COLLATE ${session.quote(args.collation)}`;
    yield* session.change(`CREATE DATABASE ${quoteName(name)}${encoding}${collation}`);
  }

  if (state === 'present' || state === 'absent') return undefined;
  const command = (state === 'dump' ? dumpCommand : importCommand)(args, names, session, host);
  session.statements.push(command.argv.join(' '));
  return (yield* (state === 'dump' ? dumpTo : restoreFrom)(host, file, command))?.stdout ?? '';
}

export default defineModule({
  name: 'community.mysql.mysql_db',
  summary: 'Create, drop, dump or import MySQL and MariaDB databases.',
  params,
  rules: {
    requiredIf: [
      ['state', 'dump', ['target']],
      ['state', 'import', ['target']],
    ],
  },

  converge: (args, host) =>
    using(connect(args, host), async function* (session) {
      const names = args.name.map((name) => name.trim());
      const msg = yield* converge(args, names, session, host);
      return { db: names.join(' '), db_list: names, msg, executed_commands: session.statements };
    }),
});
