import { messageOf } from '#shared/source/error.ts';
import type { Changes } from '../../module/change.ts';
import { fail } from '../../module/module.ts';

/** A connection to a database server. */
export abstract class Session {
  /** The changes so far, for the task's result. */
  readonly statements: string[] = [];

  protected abstract send(sql: string, values?: unknown[]): Promise<unknown[]>;
  abstract close(): Promise<void>;

  /** For what changes nothing. */
  async rows<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
    return (await this.send(sql, values).catch((error) => fail(messageOf(error)))) as Row[];
  }

  /** `shown` stands for it in the task's result. Gives whether it was carried out, which in check mode it is not. */
  async *change(sql: string, shown = sql): Changes<boolean> {
    this.statements.push(shown);
    const { answer } = yield { kind: 'statement', execute: () => this.rows(sql) };
    return answer !== undefined;
  }
}

/** Does a module's work in a session, which is closed whatever happens. */
export async function* using<S extends Session, Result>(
  opening: Promise<S>,
  work: (session: S) => Changes<Result>,
): Changes<Result> {
  const session = await opening;
  try {
    return yield* work(session);
  } finally {
    await session.close();
  }
}

const NO_TLS = /does not support (secure|SSL) connection/;

/** The first of several ways to connect that works. */
export async function firstToConnect<Way, Connection>(
  ways: readonly Way[],
  connect: (way: Way) => Promise<Connection>,
): Promise<Connection> {
  const reasons = new Set<string>();
  for (const way of ways) {
    try {
      return await connect(way);
    } catch (error) {
      // A name with several addresses fails with one error for each.
      for (const each of error instanceof AggregateError ? error.errors : [error]) reasons.add(messageOf(each));
    }
  }
  // Where TLS was only tried first, its absence is not what kept us out.
  const telling = [...reasons].filter((reason) => reasons.size === 1 || !NO_TLS.test(reason));
  return fail(`unable to connect to database: ${telling.join('; ')}`);
}
