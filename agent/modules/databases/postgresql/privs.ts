import { defineModule, fail, type TaskContext } from '../../../module/module.ts';
import { type Args, bool, choice, str } from '../../../module/params.ts';
import { using } from '../session.ts';
import { checkTrust, connect, type PostgresSession } from './connection.ts';
import { commaList, grantStatements, isImplicitRole } from './grants.ts';
import { loginParams } from './login.ts';

/** For each type of object: its catalogue, what tells its rows apart, and their privileges. */
const CATALOGUES = {
  table: ['pg_class', 'oid', 'relacl'],
  sequence: ['pg_class', 'oid', 'relacl'],
  function: ['pg_proc', 'oid', 'proacl'],
  procedure: ['pg_proc', 'oid', 'proacl'],
  database: ['pg_database', 'oid', 'datacl'],
  schema: ['pg_namespace', 'oid', 'nspacl'],
  language: ['pg_language', 'oid', 'lanacl'],
  tablespace: ['pg_tablespace', 'oid', 'spcacl'],
  type: ['pg_type', 'oid', 'typacl'],
  foreign_data_wrapper: ['pg_foreign_data_wrapper', 'oid', 'fdwacl'],
  foreign_server: ['pg_foreign_server', 'oid', 'srvacl'],
  parameter: ['pg_parameter_acl', 'parname', 'paracl'],
  default_privs: ['pg_default_acl', 'defaclrole, defaclnamespace, defaclobjtype', 'defaclacl'],
  group: ['pg_auth_members', 'roleid, member', 'ARRAY[admin_option]'],
} as const;
type ObjectType = keyof typeof CATALOGUES;

const params = {
  login_db: str('The database.', { required: true, aliases: ['db', 'database'] }),
  roles: str('The roles that get or lose the privileges, parted by commas.', { required: true, aliases: ['role'] }),
  privs: str('The privileges, parted by commas.', { aliases: ['priv'] }),
  type: choice('The type of the objects.', Object.keys(CATALOGUES) as ObjectType[], { default: 'table' }),
  objs: str('The objects, parted by commas, or ALL_IN_SCHEMA or ALL_DEFAULT.', { aliases: ['obj'] }),
  schema: str("The objects' schema: `public` by default, or `not-specified`."),
  state: choice('Grant or revoke.', ['present', 'absent'], { default: 'present' }),
  grant_option: bool('Whether the roles may pass the privileges on.', { aliases: ['admin_option'] }),
  target_roles: str('For default privileges: the roles whose new objects they are for.'),
  fail_on_role: bool('Fail for a role that does not exist, and do not just warn.', { default: true }),
  ...loginParams,
};
export type PrivsArgs = Args<typeof params>;

async function existingRoles(session: PostgresSession, args: PrivsArgs, task: TaskContext): Promise<string[]> {
  const roles = commaList(args.roles);
  const rows = await session.rows<{ rolname: string }>('SELECT rolname FROM pg_roles WHERE rolname = ANY($1)', [roles]);
  return roles.filter((role) => {
    const exists = isImplicitRole(role) || rows.some(({ rolname }) => rolname === role);
    if (!exists) {
      const message = `Role '${role}' does not exist`;
      if (args.fail_on_role) fail(message);
      task.warn(message);
    }
    return exists;
  });
}

async function allPrivileges(session: PostgresSession, type: ObjectType): Promise<string | undefined> {
  const [catalogue, key, privileges] = CATALOGUES[type];
  const entries = `SELECT concat_ws(' ', ${key}, item) AS entry FROM ${catalogue}, unnest(${privileges}) item`;
  const sql = `SELECT string_agg(entry, ' ' ORDER BY entry) AS listing FROM (${entries}) entries`;
  return (await session.row<{ listing: string }>(sql))?.listing;
}

export default defineModule({
  name: 'community.postgresql.postgresql_privs',
  summary: 'Grant or revoke PostgreSQL privileges and memberships.',
  params,

  converge(args, host, task) {
    checkTrust(args, args.roles, args.target_roles, args.schema);
    if (args.target_roles && args.type !== 'default_privs') task.warn('target_roles applies only to default_privs');
    return using(connect(args, args.login_db, host), async function* (session) {
      const roles = await existingRoles(session, args, task);
      if (roles.length === 0) return { queries: [] };
      const statements = grantStatements(args, roles).join('\n');
      // Only the server knows what ALL, an owner's rights or a schema's contents come to, so we try it and compare.
      await session.rows('BEGIN ISOLATION LEVEL REPEATABLE READ');
      const before = await allPrivileges(session, args.type);
      await session.rows(statements);
      if (before === (await allPrivileges(session, args.type))) return { queries: [] };
      yield* session.commit(true);
      return { queries: [statements] };
    });
  },
});
