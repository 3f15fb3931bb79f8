import { str } from '#shared/python/repr.ts';
import { isDict, type Value } from '#shared/values/value.ts';
import type { Changes } from '../../../module/change.ts';
import { fail } from '../../../module/module.ts';
import { type MysqlSession, quoteName } from './connection.ts';

/** Privileges by the object that they are on. One on columns is there once for each column. */
export type Grants = Map<string, Set<string>>;

type Manner = 'replace' | 'append' | 'subtract';

const GRANT_OPTION = 'GRANT OPTION';
const SYNONYMS: Readonly<Record<string, string>> = {
  'ALL PRIVILEGES': 'ALL',
  GRANT: GRANT_OPTION,
  // MariaDB 10.5 has new names for these, and takes the old ones too.
  'BINLOG MONITOR': 'REPLICATION CLIENT',
  'REPLICATION REPLICA': 'REPLICATION SLAVE',
  'REPLICA MONITOR': 'SLAVE MONITOR',
};

function unquote(name: string): string {
  return /^([`"]).*\1$/s.test(name) ? name.slice(1, -1).replaceAll('``', '`') : name;
}

/** `SELECT (a, b), INSERT`. USAGE is the name for no privilege. */
function readPrivileges(text: string, keepCase = true): string[] {
  const items = text.match(/[^,(]+(?:\((?:`[^`]*`|[^`)])*\))?/g) ?? [];
  return items.flatMap((item) => {
    const [, written, columns] = /^\s*([a-z][\w ]*?)\s*(?:\((.*)\))?\s*$/is.exec(item) ?? [];
    const name = written?.toUpperCase() ?? fail(`invalid privileges string: '${item}' is not a privilege`);
    if (columns === undefined) return name === 'USAGE' ? [] : (SYNONYMS[name] ?? name);
    const names = (columns.match(/(?:`[^`]*`|[^`,])+/g) ?? []).map((column) => unquote(column.trim()));
    return names.map((column) => `${name} (${quoteName(keepCase ? column : column.toUpperCase())})`);
  });
}

/** `db.table`, `db.*` or `PROCEDURE db.name`, quoted as SHOW GRANTS does. */
function readObject(text: string): string {
  const [, routine = '', first = '', second] =
    /^(FUNCTION |PROCEDURE )?(.+?)(?:\.(`[^`]*`|[^.`]+))?$/is.exec(text.trim()) ?? [];
  const names = [first, second ?? []].flat().map((name) => (name === '*' ? name : quoteName(unquote(name))));
  return routine.toUpperCase() + names.join('.');
}

/** The module's `priv`: `db.*:SELECT,INSERT/other.*:ALL`, or a dict of the same. */
export function wantedGrants(priv: Value, keepCase: boolean): Grants {
  const text = isDict(priv) ? Array.from(priv, (entry) => entry.map(str).join(':')).join('/') : str(priv);
  return new Map(
    text.split('/').map((item) => {
      const colon = item.lastIndexOf(':');
      if (colon < 1) fail(`invalid privileges string: '${item}' is not of the form database.table:PRIVILEGE`);
      return [readObject(item.slice(0, colon)), new Set(readPrivileges(item.slice(colon + 1), keepCase))];
    }),
  );
}

async function currentGrants(session: MysqlSession, account: string): Promise<Grants> {
  const grants: Grants = new Map();
  for (const row of await session.rows<object>(`SHOW GRANTS FOR ${account}`)) {
    const line = /^GRANT ((?:`[^`]*`|[^`])+?) ON ((?:`[^`]*`|[^`])+?) TO (.*)$/s.exec(String(Object.values(row)[0]));
    const [, privileges = 'PROXY', on = '', rest = ''] = line ?? [];
    // MariaDB lists what PUBLIC has, too. Roles and proxies are not ours to manage.
    if (privileges === 'PROXY' || rest.startsWith('PUBLIC')) continue;
    const option = rest.replace(/'(?:\\.|[^'\\])*'/g, '').includes(` WITH ${GRANT_OPTION}`) ? [GRANT_OPTION] : [];
    const object = readObject(on);
    grants.set(object, new Set([...(grants.get(object) ?? []), ...readPrivileges(privileges), ...option]));
  }
  return grants;
}

function isCovered(privilege: string, by: ReadonlySet<string>): boolean {
  return by.has(privilege) || (by.has('ALL') && privilege !== GRANT_OPTION);
}

function statements(account: string, object: string, own: Set<string>, wanted: Set<string>, manner: Manner): string[] {
  const extra = [...own].filter((each) => manner !== 'append' && isCovered(each, wanted) === (manner === 'subtract'));
  // Revoking ALL, or a privilege on a whole table, also takes the narrower ones with it.
  const revokesFirst = extra.some(
    (each) => each === 'ALL' || [...wanted].some((other) => other.startsWith(`${each} (`)),
  );
  const missing = [...wanted].filter((each) => manner !== 'subtract' && (revokesFirst || !isCovered(each, own)));
  const apart = (privileges: string[]): [string, boolean] => [
    privileges.includes('ALL') ? 'ALL' : privileges.filter((each) => each !== GRANT_OPTION).join(', '),
    privileges.includes(GRANT_OPTION),
  ];
  const [[revoked, revokesOption], [granted, grantsOption]] = [apart(extra), apart(missing)];
  const revoke = (privileges: string | false): string[] =>
    privileges ? [`REVOKE ${privileges} ON ${object} FROM ${account}`] : [];
  const grant = `GRANT ${granted || 'USAGE'} ON ${object} TO ${account}${grantsOption ? ` WITH ${GRANT_OPTION}` : ''}`;
  // Otherwise the grant comes first, so that a misspelt privilege costs the user none.
  return [
    ...revoke(revokesFirst && revoked),
    ...(missing.length > 0 ? [grant] : []),
    ...revoke(!revokesFirst && revoked),
    ...revoke(revokesOption && GRANT_OPTION),
  ];
}

function listed(grants: Grants): string {
  return Array.from(grants, ([object, privileges]) => `${object} ${[...privileges].sort()}`)
    .sort()
    .join('\n');
}

/** Gives whether anything changed. */
export async function* ensureGrants(
  session: MysqlSession,
  account: { readonly name: string; readonly sql: string; readonly isNew: boolean },
  wanted: Grants,
  manner: Manner,
): Changes<boolean> {
  const before: Grants = account.isNew ? new Map() : await currentGrants(session, account.sql);
  // As in Ansible, root keeps what it has on databases that the task does not name.
  const unnamed = manner !== 'replace' ? [] : account.name === 'root' ? ['*.*'] : before.keys();
  const pending = [...new Set([...wanted.keys(), ...unnamed])].flatMap((object) =>
    statements(account.sql, object, before.get(object) ?? new Set(), wanted.get(object) ?? new Set(), manner),
  );
  let applied = false;
  for (const sql of pending) applied = yield* session.change(sql);
  // A server may list a privilege otherwise than it was granted, as MySQL 8 does ALL.
  return applied ? listed(before) !== listed(await currentGrants(session, account.sql)) : pending.length > 0;
}
