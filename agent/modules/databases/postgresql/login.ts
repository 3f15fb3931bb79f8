import { checkServerIdentity } from 'node:tls';
import type { ClientConfig } from 'pg';
import { str as text } from '#shared/python/repr.ts';
import { Unsupported } from '#shared/source/error.ts';
import type { Host } from '../../../host/host.ts';
import { fail } from '../../../module/module.ts';
import { type Args, bool, choice, int, mapping, path, str } from '../../../module/params.ts';

export const loginParams = {
  login_user: str('The role to log in as.', { default: 'postgres', aliases: ['login'] }),
  login_password: str("That role's password. By default it comes from PGPASSWORD or ~/.pgpass.", { secret: true }),
  login_host: str("The server. By default it is this host's, through its socket.", { aliases: ['host'] }),
  login_port: int("The server's port.", { default: 5432, aliases: ['port'] }),
  login_unix_socket: str("The folder of the server's socket.", { aliases: ['unix_socket'] }),
  session_role: str('A role to act as, once logged in.'),
  ssl_mode: choice('As in libpq.', ['allow', 'disable', 'prefer', 'require', 'verify-ca', 'verify-full'], {
    default: 'prefer',
  }),
  ca_cert: str("The certificate of the server's authority.", { aliases: ['ssl_rootcert'] }),
  ssl_cert: path("The client's certificate."),
  ssl_key: path("The client's key."),
  connect_params: mapping("libpq's connection keywords, which win over the other parameters."),
  trust_input: bool('If false, a parameter that looks like an SQL injection is refused.', { default: true }),
};
export type LoginArgs = Args<typeof loginParams>;

/** The libpq keywords that we honour, with the environment variables that stand for them. */
const VARIABLES = {
  host: 'PGHOST',
  port: 'PGPORT',
  dbname: 'PGDATABASE',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  passfile: 'PGPASSFILE',
  options: 'PGOPTIONS',
  application_name: 'PGAPPNAME',
  connect_timeout: 'PGCONNECT_TIMEOUT',
  sslmode: 'PGSSLMODE',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
} as const;
type Keyword = keyof typeof VARIABLES;
type Login = Readonly<Partial<Record<Keyword, string>>>;

export function loginOf(args: LoginArgs, database: string | undefined, host: Host): Login {
  const isLocal = !args.login_host || args.login_host === 'localhost';
  const given: Record<string, string | undefined> = {
    host: (isLocal && args.login_unix_socket) || args.login_host,
    port: String(args.login_port),
    dbname: database,
    user: args.login_user,
    password: args.login_password,
    sslmode: args.ssl_mode,
    sslrootcert: args.ca_cert,
    sslcert: args.ssl_cert,
    sslkey: args.ssl_key,
  };
  for (const [keyword, value] of args.connect_params ?? []) {
    if (!Object.hasOwn(VARIABLES, text(keyword))) {
      throw new Unsupported(`connect_params takes ${Object.keys(VARIABLES).join(', ')}, but not ${text(keyword)}`);
    }
    given[text(keyword)] = text(value);
  }
  const entries = Object.entries(VARIABLES).map(([keyword, variable]) => [
    keyword,
    given[keyword] || host.env[variable],
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/** For PostgreSQL's own programs, so that no password is among their arguments. */
export function environmentOf(login: Login): Record<string, string> {
  return Object.fromEntries(Object.entries(login).map(([keyword, value]) => [VARIABLES[keyword as Keyword], value]));
}

/** From lines of `host:port:database:user:password`. libpq passes over a file that others may read. */
function storedPassword(login: Login, wanted: readonly (string | undefined)[], host: Host): string {
  const file = login.passfile ?? `${host.env.HOME}/.pgpass`;
  const lines = ((host.stat(file)?.mode ?? 0) & 0o077 ? undefined : host.readText(file))?.split(/\r?\n/) ?? [];
  const entries = lines.map((line) =>
    (line.match(/(?:\\.|[^\\:])+/g) ?? []).map((field) => field.replace(/\\(.)/g, '$1')),
  );
  const entry = entries.find((fields) =>
    wanted.every((part, index) => fields[index] === '*' || fields[index] === part),
  );
  return entry?.[4] ?? fail('the server asks for a password, and none was given');
}

function tlsOptions(login: Login, server: string, host: Host): ClientConfig['ssl'] {
  const read = (file: string | undefined, usual: string): Buffer | undefined =>
    host.read(file ?? `${host.env.HOME}/.postgresql/${usual}`);
  const usesSystem = login.sslrootcert === 'system';
  const ca = usesSystem ? undefined : read(login.sslrootcert, 'root.crt');
  if (login.sslmode?.startsWith('verify') && !ca && !usesSystem)
    fail(`ssl_mode ${login.sslmode} needs a ca_cert that exists`);
  return {
    ca,
    cert: read(login.sslcert, 'postgresql.crt'),
    key: read(login.sslkey, 'postgresql.key'),
    rejectUnauthorized: usesSystem || ca !== undefined,
    // Left to itself, Node would check an IP address's certificate for the name localhost.
    checkServerIdentity: (_, certificate) =>
      login.sslmode === 'verify-full' || usesSystem ? checkServerIdentity(server, certificate) : undefined,
  };
}

/** Whether each attempt uses TLS, in order. */
const ATTEMPTS: Readonly<Record<string, readonly boolean[]>> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
};

/** What to try, in the order that libpq would. */
export function waysIn(login: Login, host: Host): ClientConfig[] {
  const { port = '5432', user, dbname: database = user, options, application_name } = login;
  const usual =
    !host.exists(`/var/run/postgresql/.s.PGSQL.${port}`) && host.exists(`/tmp/.s.PGSQL.${port}`)
      ? '/tmp'
      : '/var/run/postgresql';
  return (login.host ?? usual).split(',').flatMap((server) => {
    const isSocket = server.startsWith('/');
    const password = (): string =>
      login.password ?? storedPassword(login, [isSocket ? 'localhost' : server, port, database, user], host);
    const connectionTimeoutMillis = Number(login.connect_timeout ?? 0) * 1000;
    const common = {
      host: server,
      port: Number(port),
      user,
      database,
      password,
      options,
      application_name,
      connectionTimeoutMillis,
    };
    const attempts = isSocket ? [false] : (ATTEMPTS[login.sslmode ?? 'prefer'] ?? [true]);
    return attempts.map((secure) => ({ ...common, ssl: secure && tlsOptions(login, server, host) }));
  });
}
