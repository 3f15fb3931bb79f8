import { hash } from 'node:crypto';
import { sha256CryptDigest } from '#shared/python/crypt.ts';
import { str } from '#shared/python/repr.ts';
import type { Dict } from '#shared/values/value.ts';
import { fail } from '../../../module/module.ts';
import type { MysqlSession } from './connection.ts';
import type { UserArgs } from './user.ts';

// The clauses of CREATE USER and ALTER USER. Each is empty if the account is as it should be.

/** A row of mysql.user as text, by its columns' names in lower case. */
export type UserRow = Readonly<Record<string, string>>;

export interface Credentials {
  readonly plugin: string;
  /** What the server stores, if that is known. */
  readonly stored?: string | undefined;
  readonly password?: string | undefined;
}

const NATIVE = 'mysql_native_password';

function nativeHash(password: string): string {
  return `*${hash('sha1', hash('sha1', password, 'buffer')).toUpperCase()}`;
}

function saltedHash(plugin: string, password: string, salt: string): string {
  if (salt.length !== 20) fail('salt must have 20 characters');
  if (plugin === 'caching_sha2_password') return `$A$005$${salt}${sha256CryptDigest(password, salt)}`;
  if (plugin === 'sha256_password') return `$5$${salt}$${sha256CryptDigest(password, salt)}`;
  return fail('salt needs the plugin caching_sha2_password or sha256_password');
}

export function wantedCredentials(args: UserArgs): Credentials | undefined {
  const { password, plugin, plugin_hash_string: hash, plugin_auth_string: secret, salt } = args;
  if (password && args.encrypted && !/^\*[\da-f]{40}$/i.test(password)) {
    fail("encrypted is set, but the password is no hash: a '*' and 40 hex digits");
  }
  if (password) return { plugin: NATIVE, stored: args.encrypted ? password : nativeHash(password) };
  if (!plugin) return undefined;
  if (!/^\w+$/.test(plugin)) fail(`'${plugin}' is not a plugin's name`);
  if (hash || !secret) return { plugin, stored: hash || undefined };
  if (salt) return { plugin, stored: saltedHash(plugin, secret, salt) };
  if (plugin === NATIVE) return { plugin, stored: nativeHash(secret) };
  return plugin.endsWith('pam') ? { plugin, stored: secret } : { plugin, password: secret };
}

export function storedCredentials(row: UserRow): Credentials {
  return { plugin: row.plugin || NATIVE, stored: row.authentication_string || row.password || '' };
}

export function identification(session: MysqlSession, wanted: Credentials | undefined, row?: UserRow): string {
  if (!wanted) return '';
  const { plugin, stored, password } = wanted;
  const own = row && storedCredentials(row);
  if (own?.plugin === plugin && password === undefined && (stored ?? own.stored) === own.stored) return '';
  const clause = `IDENTIFIED WITH ${plugin}`;
  if (password === undefined) return stored ? `${clause} AS ${session.quote(stored)}` : clause;
  return session.isMariaDb
    ? `${clause} USING PASSWORD(${session.quote(password)})`
    : `${clause} BY ${session.quote(password)}`;
}

const TLS_COLUMNS: Readonly<Record<string, string>> = {
  SUBJECT: 'x509_subject',
  ISSUER: 'x509_issuer',
  CIPHER: 'ssl_cipher',
};

/** As in Ansible, a task without `tls_requires` lifts any requirement. */
export function requirement(session: MysqlSession, given: Dict | undefined, row?: UserRow): string {
  const wanted = new Map(Array.from(given ?? [], ([key, value]) => [str(key).toUpperCase(), str(value)]));
  const unknown = [...wanted.keys()].find((key) => !['SSL', 'X509', ...Object.keys(TLS_COLUMNS)].includes(key));
  if (unknown) fail(`tls_requires takes SSL, X509, SUBJECT, ISSUER and CIPHER, not ${unknown}`);
  const details = (read: (key: string, column: string) => string | undefined): string =>
    Object.entries(TLS_COLUMNS)
      .flatMap(([key, column]) => (read(key, column) ? `${key} ${session.quote(read(key, column) ?? '')}` : []))
      .join(' AND ');
  const clause = details((key) => wanted.get(key)) || (['X509', 'SSL'].find((key) => wanted.has(key)) ?? 'NONE');
  const own = details((_, column) => row?.[column]) || row?.ssl_type?.replace('ANY', 'SSL') || 'NONE';
  return clause === own ? '' : `REQUIRE ${clause}`;
}

const LIMIT_COLUMNS: ReadonlyMap<string, string> = new Map([
  ['MAX_QUERIES_PER_HOUR', 'max_questions'],
  ['MAX_UPDATES_PER_HOUR', 'max_updates'],
  ['MAX_CONNECTIONS_PER_HOUR', 'max_connections'],
  ['MAX_USER_CONNECTIONS', 'max_user_connections'],
  ['MAX_STATEMENT_TIME', 'max_statement_time'],
]);

export function limits(given: Dict | undefined, row?: UserRow): string {
  const differing = [...(given ?? [])].flatMap(([key, value]) => {
    const column = LIMIT_COLUMNS.get(str(key)) ?? fail(`resource_limits takes ${[...LIMIT_COLUMNS.keys()].join(', ')}`);
    if (!/^-?\d+(?:\.\d+)?$/.test(str(value))) fail(`the limit ${str(key)} must be a number`);
    return Number(str(value)) === Number(row?.[column] ?? 0) ? [] : `${str(key)} ${str(value)}`;
  });
  return differing.length > 0 ? `WITH ${differing.join(' ')}` : '';
}

/** `definition` is what SHOW CREATE USER gives, without its quoted texts. */
export function expiry(args: UserArgs, definition: string, row?: UserRow): string {
  const { password_expire: manner, password_expire_interval: days = 0 } = args;
  if (manner === undefined) return '';
  if (manner === 'now') return row?.password_expired === 'Y' ? '' : 'PASSWORD EXPIRE';
  if (manner === 'interval' && days < 1) fail('password_expire_interval must be a positive number of days');
  const wanted = manner === 'interval' ? `INTERVAL ${days} DAY` : manner.toUpperCase();
  const own = /PASSWORD EXPIRE (NEVER|INTERVAL \d+ DAY)/.exec(definition)?.[1] ?? 'DEFAULT';
  return wanted === own ? '' : `PASSWORD EXPIRE ${wanted}`;
}

export function lock(locked: boolean | undefined, definition: string): string {
  if (locked === undefined || locked === definition.includes('ACCOUNT LOCK')) return '';
  return locked ? 'ACCOUNT LOCK' : 'ACCOUNT UNLOCK';
}
