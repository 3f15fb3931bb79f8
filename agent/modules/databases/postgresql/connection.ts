import type { Client } from 'pg';
import type { Host } from '../../../host/host.ts';
import type { Changes } from '../../../module/change.ts';
import { fail } from '../../../module/module.ts';
import { firstToConnect, Session } from '../session.ts';
import { type LoginArgs, loginOf, waysIn } from './login.ts';

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** Right whatever `standard_conforming_strings` is. */
export function quoteText(text: string): string {
  return `${text.includes('\\') ? ' E' : ''}'${text.replace(/['\\]/g, '$&$&')}'`;
}

export class PostgresSession extends Session {
  readonly client: Client;

  constructor(client: Client) {
    super();
    this.client = client;
  }

  protected async send(sql: string, values?: unknown[]): Promise<unknown[]> {
    return (await this.client.query(sql, values)).rows ?? [];
  }

  async row<Row>(sql: string, ...values: unknown[]): Promise<Row | undefined> {
    return (await this.rows<Row>(sql, values))[0];
  }

  /**
   * Ends a transaction that a module began. Until then its statements were only a trial, which shows what they would
   * change: in check mode the connection closes first, and the server undoes them.
   */
  async *commit(changed: boolean): Changes {
    yield { kind: 'statement', execute: () => this.rows('COMMIT'), incidental: !changed };
  }

  async *ensureComment(object: string, own: string | null | undefined, wanted: string | undefined): Changes {
    if (wanted !== undefined && wanted !== (own ?? ''))
      yield* this.change(`COMMENT ON ${object} IS ${quoteText(wanted)}`);
  }

  close(): Promise<void> {
    return this.client.end();
  }
}

/** Names and values are quoted in any case, so this only keeps the promise that such input fails. */
export function checkTrust({ trust_input, session_role }: LoginArgs, ...inputs: (string | undefined)[]): void {
  const suspect = [session_role, ...inputs].find((input) =>
    /;|['"].*(?:--|UNION|INTERSECT|EXCEPT)/is.test(input ?? ''),
  );
  if (!trust_input && suspect) fail(`'${suspect}' is potentially dangerous, and trust_input is false`);
}

export async function connect(args: LoginArgs, database: string | undefined, host: Host): Promise<PostgresSession> {
  const { Client } = await import('pg');
  return firstToConnect(waysIn(loginOf(args, database, host), host), async (config) => {
    const client = new Client(config);
    // The query that was under way reports it.
    client.on('error', () => {});
    try {
      await client.connect();
      if (args.session_role) await client.query(`SET ROLE ${quoteName(args.session_role)}`);
      return new PostgresSession(client);
    } catch (error) {
      await client.end();
      throw error;
    }
  });
}
