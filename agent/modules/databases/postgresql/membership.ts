import { defineModule, fail } from '../../../module/module.ts';
import { bool, choice, str, strings } from '../../../module/params.ts';
import { using } from '../session.ts';
import { checkTrust, connect, quoteName } from './connection.ts';
import { loginParams } from './login.ts';

const ROLES = `SELECT rolname AS name, ARRAY(SELECT DISTINCT pg_get_userbyid(roleid)::text FROM pg_auth_members
  WHERE member = role.oid) AS groups FROM pg_roles role WHERE rolname = ANY($1)`;

export default defineModule({
  name: 'community.postgresql.postgresql_membership',
  summary: 'Put PostgreSQL roles into groups, or take them out.',
  params: {
    groups: strings('The groups.', { required: true, aliases: ['group', 'source_role', 'source_roles'] }),
    target_roles: strings('The members.', { required: true, aliases: ['target_role', 'users', 'user'] }),
    state: choice('`exact` also takes them out of every other group.', ['present', 'absent', 'exact'], {
      default: 'present',
    }),
    fail_on_role: bool('Fail at a role that does not exist, where otherwise it only warns.', { default: true }),
    login_db: str('The database to log in to.', { aliases: ['db'] }),
    ...loginParams,
  },

  converge(args, host, task) {
    const { state } = args;
    const named = [...args.groups, ...args.target_roles].map((name) => name.trim());
    checkTrust(args, ...named);
    return using(connect(args, args.login_db, host), async function* (session) {
      const rows = await session.rows<{ name: string; groups: string[] }>(ROLES, [named]);
      const memberships = new Map(rows.map(({ name, groups }) => [name, groups]));
      for (const name of named.filter((each) => !memberships.has(each))) {
        if (args.fail_on_role) fail(`Role ${name} does not exist`);
        task.warn(`Role ${name} does not exist, so it is passed over`);
      }
      const existing = (names: string[]): string[] =>
        [...new Set(names.map((name) => name.trim()))].filter((name) => memberships.has(name));
      const [groups, members] = [existing(args.groups), existing(args.target_roles)];
      const blank = (isListed: boolean): Map<string, string[]> =>
        new Map(isListed ? groups.map((group) => [group, []]) : []);
      const [granted, revoked] = [blank(state === 'present'), blank(state === 'absent')];

      const others = members
        .flatMap((member) => memberships.get(member) ?? [])
        .filter((group) => !groups.includes(group));
      for (const group of new Set([...(state === 'exact' ? others : []), ...groups])) {
        const wanted = state !== 'absent' && groups.includes(group);
        const done = wanted ? granted : revoked;
        for (const member of members) {
          if (member === group || memberships.get(member)?.includes(group) === wanted) continue;
          const [role, to] = [quoteName(group), quoteName(member)];
          yield* session.change(wanted ? `GRANT ${role} TO ${to}` : `REVOKE ${role} FROM ${to}`);
          done.getOrInsert(group, []).push(member);
        }
      }
      return {
        state,
        groups,
        target_roles: members,
        queries: session.statements,
        granted: state === 'absent' ? undefined : granted,
        revoked: state === 'present' ? undefined : revoked,
      };
    });
  },
});
