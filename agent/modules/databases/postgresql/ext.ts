import type { Changes } from '../../../module/change.ts';
import { flags } from '../../../module/flags.ts';
import { defineModule, fail } from '../../../module/module.ts';
import { type Args, bool, choice, str } from '../../../module/params.ts';
import { using } from '../session.ts';
import { checkTrust, connect, type PostgresSession, quoteName, quoteText } from './connection.ts';
import { loginParams } from './login.ts';

const params = {
  name: str('The extension.', { required: true, aliases: ['ext'] }),
  login_db: str('The database.', { required: true, aliases: ['db'] }),
  state: choice('Whether it is installed.', ['present', 'absent'], { default: 'present' }),
  version: str('The version to install or update to, or `latest`.'),
  schema: str("The schema for a new extension's objects."),
  cascade: bool('Also install what it needs, or drop what needs it.', { default: false }),
  comment: str("Its comment. '' removes it."),
  ...loginParams,
};

interface Extension {
  readonly installed: string | null;
  readonly latest: string | null;
  readonly comment: string | null;
}

/** Gives the version that it has afterwards. */
async function* install(session: PostgresSession, args: Args<typeof params>, own: Extension): Changes<string> {
  const object = `EXTENSION ${quoteName(args.name)}`;
  const exact = args.version === 'latest' ? undefined : args.version;
  const version =
    exact || (!args.version && own.installed) || own.latest || fail(`Extension ${args.name} is not available`);
  if (!own.installed) {
    const clauses = flags({
      [`WITH SCHEMA ${quoteName(args.schema ?? '')}`]: args.schema,
      [`VERSION ${quoteText(version)}`]: exact,
      CASCADE: args.cascade,
    });
    yield* session.change(['CREATE', object, ...clauses].join(' '));
  } else if (version !== own.installed)
    yield* session.change(`ALTER ${object} UPDATE${exact ? ` TO ${quoteText(exact)}` : ''}`);
  yield* session.ensureComment(object, own.comment, args.comment);
  return version;
}

export default defineModule({
  name: 'community.postgresql.postgresql_ext',
  summary: 'Install, update or drop a PostgreSQL extension.',
  params,

  converge(args, host) {
    checkTrust(args, args.name, args.schema, args.version, args.comment);
    return using(connect(args, args.login_db, host), async function* (session) {
      const sql = `SELECT extversion AS installed, default_version AS latest, obj_description(oid, 'pg_extension') AS comment
        FROM pg_available_extensions FULL JOIN pg_extension ON extname = name WHERE $1 IN (name, extname)`;
      const own = (await session.row<Extension>(sql, args.name)) ?? { installed: null, latest: null, comment: null };
      if (args.state === 'absent' && own.installed) {
        yield* session.change(`DROP EXTENSION ${quoteName(args.name)}${args.cascade ? ' CASCADE' : ''}`);
      }
      const version = args.state === 'present' ? yield* install(session, args, own) : '';
      return {
        db: args.login_db,
        ext: args.name,
        prev_version: own.installed ?? '',
        version,
        queries: session.statements,
      };
    });
  },
});
