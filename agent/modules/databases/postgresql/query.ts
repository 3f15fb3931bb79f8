import type { QueryArrayResult } from 'pg';
import { str as text } from '#shared/python/repr.ts';
import { messageOf } from '#shared/source/error.ts';
import { Float } from '#shared/values/plain.ts';
import type { Dict, Value } from '#shared/values/value.ts';
import type { Changes } from '../../../module/change.ts';
import { defineModule, fail, type Result } from '../../../module/module.ts';
import { type Args, bool, listOf, mapping, raw, str, strings } from '../../../module/params.ts';
import { bindArguments } from '../placeholders.ts';
import { using } from '../session.ts';
import { checkTrust, connect, type PostgresSession, quoteText } from './connection.ts';
import { loginParams } from './login.ts';
import { literal, readerFor } from './values.ts';

const params = {
  query: raw('SQL, or a list of it.', { required: true }),
  positional_args: listOf(raw('Values for `%s`. A list becomes an array.')),
  named_args: mapping('Values for `%(name)s`.'),
  login_db: str('The database.', { aliases: ['db'] }),
  autocommit: bool('Use no transaction, as VACUUM needs. It cannot run in check mode.', { default: false }),
  search_path: strings('The schemas to seek names in.'),
  encoding: str('Has no effect: text always travels as UTF-8, and the server converts it.'),
  ...loginParams,
};

interface Answer {
  readonly sql: string;
  /** The server's summary, such as `UPDATE 3`. */
  readonly tag: string;
  readonly rows: Dict[];
  readonly count: number;
  readonly milliseconds: number;
}

const TEXT_ARRAY = 1009;

/** `END` means `COMMIT` too, but only where it does not close a block of code. */
function endsTransaction(sql: string): boolean {
  const bare = sql.replace(/--.*|\/\*[\s\S]*?\*\/|'[^']*'|"[^"]*"|(\$\w*\$)[\s\S]*?\1/g, ' ');
  return /(^|;)\s*(COMMIT|END|ABORT|ROLLBACK(?!\s+TO\b))\b/i.test(bare);
}

/** Of several statements in one text, the last one answers. */
async function ask({ client }: PostgresSession, sql: string): Promise<Answer> {
  const readArray = (await import('pg')).types.getTypeParser(TEXT_ARRAY as number);
  const types = { getTypeParser: (type: number) => readerFor(type, readArray) };
  let tag = '';
  // The result keeps only the summary's first word.
  const listen = (message: { text: string }): void => {
    tag = message.text;
  };
  client.connection.on('commandComplete', listen);
  const start = performance.now();
  const results: QueryArrayResult<Value[]> | QueryArrayResult<Value[]>[] = await client
    .query({ text: sql, rowMode: 'array', types })
    .catch((error) => fail(`Cannot execute SQL '${sql}': ${messageOf(error)}`))
    .finally(() => client.connection.off('commandComplete', listen));
  const { fields = [], rows = [], rowCount = 0 } = [results].flat().at(-1) ?? {};
  const named = rows.map((row) => new Map(fields.map(({ name }, index) => [name, row[index] ?? null])));
  return { sql, tag, rows: named, count: rowCount ?? rows.length, milliseconds: performance.now() - start };
}

/** As in Ansible, all but a SELECT, a SHOW, or a change of no rows counts as a change. */
function isChange({ tag }: Answer): boolean {
  return !/SELECT|SHOW|^(?:INSERT|UPDATE|DELETE).* 0$/.test(tag);
}

async function* askAll(session: PostgresSession, args: Args<typeof params>, queries: string[]): Changes<Answer[]> {
  const statements = queries.map((query) => bindArguments(query, args, literal));
  if (args.search_path)
    await session.rows(`SELECT set_config('search_path', ${quoteText(args.search_path.join())}, false)`);
  async function inTurn(): Promise<Answer[]> {
    const answers: Answer[] = [];
    for (const sql of statements) answers.push(await ask(session, sql));
    return answers;
  }
  if (args.autocommit) {
    const { answer } = yield { kind: 'statement', execute: inTurn };
    return (answer as Answer[] | undefined) ?? fail('autocommit cannot be used in check mode');
  }
  await session.rows('BEGIN');
  // SQL that ends the transaction cannot be undone, so it is no trial.
  const { answer } = statements.some(endsTransaction)
    ? yield { kind: 'statement', execute: inTurn }
    : { answer: await inTurn() };
  const answers = (answer ?? []) as Answer[];
  // A SELECT may have called a function that writes, so it is committed too.
  yield* session.commit(answers.some(isChange));
  return answers;
}

function summary(queries: string[], answers: Answer[]): Result {
  const results = answers.map(({ rows }) => (rows.length > 0 ? rows : {}));
  return {
    changed: answers.length < queries.length || answers.some(isChange),
    query: answers.at(-1)?.sql,
    query_list: queries,
    statusmessage: answers.at(-1)?.tag,
    query_result: results.at(-1),
    query_all_results: results,
    rowcount: answers.reduce((sum, { count }) => sum + count, 0),
    execution_time_ms: answers.map(({ milliseconds }) => new Float(Number(milliseconds.toFixed(4)))),
  };
}

export default defineModule({
  name: 'community.postgresql.postgresql_query',
  summary: 'Run SQL in PostgreSQL.',
  notes: [
    'In check mode the SQL runs in a transaction that is then undone, as in Ansible: a sequence that it draws from still advances. SQL with a `COMMIT` or `ROLLBACK` of its own does not run, and counts as changed.',
  ],
  params,
  rules: { exclusive: [['positional_args', 'named_args']] },

  converge(args, host) {
    checkTrust(args);
    const queries = [args.query].flat().map(text);
    return using(connect(args, args.login_db, host), async function* (session) {
      return summary(queries, yield* askAll(session, args, queries));
    });
  },
});
