import type { Connection, ConnectionOptions } from 'mysql2/promise';
import { parseIni, sectionValues } from '#shared/python/configparser.ts';
import { repr, str as text } from '#shared/python/repr.ts';
import type { Dict, Value } from '#shared/values/value.ts';
import type { Host } from '../../../host/host.ts';
import { findUser } from '../../../module/accounts.ts';
import { fail } from '../../../module/module.ts';
import { type Args, bool, int, path, str } from '../../../module/params.ts';
import { firstToConnect, Session } from '../session.ts';

export const loginParams = {
  login_user: str('The user to log in as. By default it comes from the config file.'),
  login_password: str("That user's password.", { secret: true }),
  login_host: str("The server. For localhost, the server's usual socket is tried first.", { default: 'localhost' }),
  login_port: int("The server's port.", { default: 3306 }),
  login_unix_socket: str("The server's socket."),
  config_file: path("A file whose [client] section gives the login. '' reads none.", { default: '~/.my.cnf' }),
  connect_timeout: int('Seconds to wait for the server.', { default: 30 }),
  check_implicit_admin: bool('First try root with no password.', { default: false }),
  sql_log_bin: bool('Whether the changes go to the binary log.', { default: true }),
  ca_cert: path("The certificate of the server's authority.", { aliases: ['ssl_ca'] }),
  client_cert: path("The client's certificate.", { aliases: ['ssl_cert'] }),
  client_key: path("The client's key.", { aliases: ['ssl_key'] }),
  check_hostname: bool("Whether the server's certificate must have its name."),
};

type LoginArgs = Args<typeof loginParams> & { readonly config_overrides_defaults?: boolean };
type Option = (name: string) => string | undefined;

const USUAL_SOCKETS = ['/run/mysqld/mysqld.sock', '/var/lib/mysql/mysql.sock'];

export function quoteName(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

export class MysqlSession extends Session {
  readonly connection: Connection;
  /** What got us in. */
  readonly login: ConnectionOptions;
  isMariaDb = false;

  constructor(connection: Connection, login: ConnectionOptions) {
    super();
    this.connection = connection;
    this.login = login;
  }

  protected async send(sql: string, values?: unknown[]): Promise<unknown[]> {
    const [rows] = await this.connection.query(sql, values);
    return Array.isArray(rows) ? rows : [];
  }

  quote(value: string): string {
    return this.connection.escape(value);
  }

  literal(value: Value): string {
    if (value === null) return 'NULL';
    if (Array.isArray(value)) return `(${value.map((item) => this.literal(item)).join(',')})`;
    if (typeof value === 'boolean') return value ? '1' : '0';
    return typeof value === 'bigint' || typeof value === 'number' ? repr(value) : this.quote(text(value));
  }

  async setVariables(variables: Dict | undefined): Promise<void> {
    for (const [name, value] of variables ?? [])
      await this.rows(`SET SESSION ${quoteName(text(name))} = ${this.literal(value)}`);
  }

  async close(): Promise<void> {
    await this.connection.end().catch(() => this.connection.destroy());
  }
}

function clientOptions(host: Host, file: string): Option {
  const content = ((file && host.readText(file)) || '').replace(/^!include.*/gm, '');
  const values = sectionValues(parseIni(content, file, { allowNoValue: true }), 'client');
  return (name) => (values.get(name) ?? values.get(name.replace('-', '_')))?.replace(/^(["'])(.*)\1$/, '$2');
}

function tlsOptions(args: LoginArgs, host: Host, option: Option): ConnectionOptions {
  const [ca, cert, key] = [
    args.ca_cert ?? option('ssl-ca'),
    args.client_cert ?? option('ssl-cert'),
    args.client_key ?? option('ssl-key'),
  ].map((file) => (file ? (host.read(file) ?? fail(`${file} does not exist`)) : undefined));
  if (!ca && !cert) return {};
  return {
    ssl: {
      ca,
      cert,
      key,
      rejectUnauthorized: Boolean(ca),
      verifyIdentity: Boolean(ca) && args.check_hostname !== false,
    },
  };
}

async function waysIn(args: LoginArgs, host: Host): Promise<ConnectionOptions[]> {
  const option = clientOptions(host, args.config_file);
  const overridable = (name: string, given: string, usual: string): string =>
    (args.config_overrides_defaults && given === usual && option(name)) || given;
  const server = overridable('host', args.login_host, 'localhost');
  const port = Number(overridable('port', String(args.login_port), '3306'));
  const isLocal = server === 'localhost';
  const named = args.login_unix_socket || (isLocal ? option('socket') : undefined);
  const usual = USUAL_SOCKETS.filter((socket) => isLocal && port === 3306 && host.exists(socket));
  const tls = tlsOptions(args, host, option);
  // Like the mysql client, we encrypt if the server can. MySQL 8's usual plugin needs that for a first login.
  const overTcp = (tls.ssl ? [tls] : [{ ssl: { rejectUnauthorized: false } }, {}]).map((each) => ({
    host: server,
    port,
    ...each,
  }));
  const places = [
    ...(named ? [named] : usual).map((socketPath) => ({ socketPath, ...tls })),
    ...(named ? [] : overTcp),
  ];

  const user = args.login_user ?? option('user') ?? (await findUser(host, host.uid))?.name ?? 'root';
  const logins = [{ user, password: args.login_password ?? option('password') ?? '' }];
  if (args.check_implicit_admin) logins.unshift({ user: 'root', password: '' });
  const connectTimeout = args.connect_timeout * 1000;
  return logins.flatMap((login) => places.map((place) => ({ connectTimeout, ...login, ...place })));
}

export async function connect(args: LoginArgs, host: Host): Promise<MysqlSession> {
  const { createConnection } = await import('mysql2');
  return firstToConnect(await waysIn(args, host), async (login) => {
    const connection = createConnection({ ...login, charset: 'utf8mb4' }).promise();
    // The query that was under way reports it.
    connection.on('error', () => {});
    const session = new MysqlSession(connection, login);
    try {
      await connection.connect();
      // With no SQL mode, quoting works the same on every server.
      await connection.query(`SET SESSION sql_mode = ''${args.sql_log_bin ? '' : ', sql_log_bin = 0'}`);
      const [server] = await session.rows<{ version: string }>('SELECT VERSION() AS version');
      session.isMariaDb = /mariadb/i.test(server?.version ?? '');
      return session;
    } catch (error) {
      connection.destroy();
      throw error;
    }
  });
}
