import { defineModule } from '../../../module/module.ts';
import { bool, choice, str } from '../../../module/params.ts';
import { using } from '../session.ts';
import { checkTrust, connect, quoteName } from './connection.ts';
import { loginParams } from './login.ts';

const FIND = `SELECT pg_get_userbyid(nspowner) AS owner, obj_description(oid, 'pg_namespace') AS comment
  FROM pg_namespace WHERE nspname = $1`;

export default defineModule({
  name: 'community.postgresql.postgresql_schema',
  summary: 'Create or drop a PostgreSQL schema.',
  params: {
    name: str('The schema.', { required: true, aliases: ['schema'] }),
    login_db: str('The database.', { default: 'postgres', aliases: ['db', 'database'] }),
    state: choice('Whether it exists.', ['present', 'absent'], { default: 'present' }),
    owner: str('Its owner.', { default: '' }),
    comment: str("Its comment. '' removes it."),
    cascade_drop: bool('Also drop what it holds.', { default: false }),
    ...loginParams,
  },

  converge(args, host) {
    const { name, owner, comment } = args;
    checkTrust(args, name, owner, comment);
    return using(connect(args, args.login_db, host), async function* (session) {
      const object = `SCHEMA ${quoteName(name)}`;
      const own = await session.row<{ owner: string; comment: string | null }>(FIND, name);
      if (args.state === 'present') {
        if (!own) yield* session.change(`CREATE ${object}${owner && ` AUTHORIZATION ${quoteName(owner)}`}`);
        else if (owner && owner !== own.owner) yield* session.change(`ALTER ${object} OWNER TO ${quoteName(owner)}`);
        yield* session.ensureComment(object, own?.comment, comment);
      } else if (own) yield* session.change(`DROP ${object}${args.cascade_drop ? ' CASCADE' : ''}`);
      return { schema: name, queries: session.statements };
    });
  },
});
