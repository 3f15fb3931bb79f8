import { fail } from '../../../module/module.ts';
import { quoteName } from './connection.ts';
import type { PrivsArgs } from './privs.ts';

// The statements of postgresql_privs.

const PRIVILEGES =
  'ALL SELECT INSERT UPDATE DELETE TRUNCATE REFERENCES TRIGGER MAINTAIN CREATE CONNECT TEMPORARY TEMP EXECUTE USAGE SET ALTER_SYSTEM'.split(
    ' ',
  );
const DEFAULT_KINDS = ['TABLES', 'SEQUENCES', 'FUNCTIONS', 'TYPES'];
const IN_SCHEMA = ['table', 'sequence', 'function', 'procedure', 'type', 'default_privs'];

export function commaList(text: string | undefined): string[] {
  return text ? text.split(',').map((item) => item.trim()) : [];
}

export function isImplicitRole(role: string): boolean {
  return /^(?:PUBLIC|CURRENT_ROLE|CURRENT_USER|SESSION_USER)$/i.test(role);
}

function roleList(roles: readonly string[]): string {
  return roles.map((role) => (isImplicitRole(role) ? role.toUpperCase() : quoteName(role))).join(',');
}

function privilegeList({ privs, type }: PrivsArgs): string {
  if (type === 'group') return privs ? fail('privs cannot be given for a group') : '';
  const names = commaList(privs?.toUpperCase() || fail(`privs is required for the type ${type}`));
  const unknown = names.find((name) => !PRIVILEGES.includes(name));
  if (unknown !== undefined) fail(`'${unknown}' is not a privilege. They are: ${PRIVILEGES.join(', ')}`);
  return names.join(',').replace('_', ' ');
}

function schemaOf({ schema, type }: PrivsArgs): string | undefined {
  if (!IN_SCHEMA.includes(type)) return schema ? fail(`schema cannot be given for the type ${type}`) : undefined;
  return schema === 'not-specified' ? undefined : quoteName(schema || 'public');
}

/** A routine's argument types are parted by colons, since commas part the objects. */
function routineName(signature: string): string {
  const [, name = '', types] = /^([^(]+)(\([^;()]*(?:\([\d:]*\)[^;()]*)*\))$/.exec(signature) ?? [];
  return types
    ? quoteName(name) + types.replaceAll(':', ',')
    : fail(`'${signature}' is not of the form name(type:type)`);
}

function objectList(args: PrivsArgs): string {
  const { type, objs = type === 'database' ? args.login_db : fail(`objs is required for the type ${type}`) } = args;
  const schema = schemaOf(args);
  if (objs === 'ALL_IN_SCHEMA' && schema) return `ALL ${type.toUpperCase()}S IN SCHEMA ${schema}`;
  const names = commaList(objs).map(type === 'function' || type === 'procedure' ? routineName : quoteName);
  const listed = names.map((name) => (schema ? `${schema}.${name}` : name)).join(',');
  return type === 'group' ? listed : `${type.replaceAll('_', ' ')} ${listed}`;
}

function defaultStatements(args: PrivsArgs, roles: string): string[] {
  const written = args.objs?.toUpperCase() || fail('objs is required for the type default_privs');
  const kinds = written === 'ALL_DEFAULT' ? DEFAULT_KINDS : commaList(written);
  const unknown = kinds.find((kind) => ![...DEFAULT_KINDS, 'SCHEMAS'].includes(kind));
  if (unknown !== undefined) fail(`default privileges are for ${DEFAULT_KINDS.join(', ')} and SCHEMAS, not ${unknown}`);
  // Schemas do not lie in a schema.
  const schema = kinds.includes('SCHEMAS') && !args.schema ? undefined : schemaOf(args);
  const creators = args.target_roles ? ` FOR ROLE ${roleList(commaList(args.target_roles))}` : '';
  const start = `ALTER DEFAULT PRIVILEGES${creators}${schema ? ` IN SCHEMA ${schema}` : ''}`;
  const privileges = privilegeList(args);
  const revoke = (kind: string): string => `${start} REVOKE ALL ON ${kind} FROM ${roles};`;
  // As in Ansible, `absent` takes away all default privileges, whichever the task names.
  if (args.state === 'absent') return [...new Set([...DEFAULT_KINDS, ...kinds])].map(revoke);
  const option = args.grant_option ? ' WITH GRANT OPTION' : '';
  return [
    ...kinds.map(revoke),
    ...kinds.map((kind) => `${start} GRANT ${privileges} ON ${kind} TO ${roles}${option};`),
  ];
}

export function grantStatements(args: PrivsArgs, grantees: readonly string[]): string[] {
  const roles = roleList(grantees);
  if (args.type === 'default_privs') return defaultStatements(args, roles);
  const privileges = privilegeList(args);
  const what = privileges ? `${privileges} ON ${objectList(args)}` : objectList(args);
  const option = `${args.type === 'group' ? 'ADMIN' : 'GRANT'} OPTION`;
  if (args.state === 'absent') return [`REVOKE ${what} FROM ${roles};`];
  const grant = `GRANT ${what} TO ${roles}${args.grant_option ? ` WITH ${option}` : ''};`;
  return args.grant_option === false ? [grant, `REVOKE ${option} FOR ${what} FROM ${roles};`] : [grant];
}
