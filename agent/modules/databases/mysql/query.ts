import type { FieldPacket, ResultSetHeader } from 'mysql2/promise';
import { str as text } from '#shared/python/repr.ts';
import { messageOf } from '#shared/source/error.ts';
import { Float } from '#shared/values/plain.ts';
import type { Dict, Value } from '#shared/values/value.ts';
import { defineModule, fail } from '../../../module/module.ts';
import { bool, listOf, mapping, raw, str } from '../../../module/params.ts';
import { bindArguments } from '../placeholders.ts';
import { using } from '../session.ts';
import { connect, loginParams, type MysqlSession, quoteName } from './connection.ts';

interface Answer {
  readonly rows: Dict[];
  readonly count: number;
  readonly changed: boolean;
  readonly milliseconds: number;
}

/** By the protocol's type numbers: integers and years; decimals and floats; timestamps. */
const READERS: readonly (readonly [readonly number[], (cell: string) => Value])[] = [
  [[1, 2, 3, 8, 9, 13], BigInt],
  [[0, 4, 5, 246], Number],
  [[7, 12], (cell) => cell.replace(' ', 'T')],
];

function readCell(cell: string | null | undefined, { columnType = -1 }: FieldPacket): Value {
  if (cell === null || cell === undefined) return null;
  return READERS.find(([types]) => types.includes(columnType))?.[1](cell) ?? cell;
}

async function ask({ connection }: MysqlSession, sql: string): Promise<Answer> {
  const start = performance.now();
  const [result, fields] = await connection
    .query({ sql, rowsAsArray: true, typeCast: (field) => field.string('utf8') })
    .catch((error) => fail(`Cannot execute SQL '${sql}': ${messageOf(error)}`));
  const milliseconds = performance.now() - start;
  // A procedure answers with several results, of which the first counts.
  const [first, columns] = Array.isArray(fields?.[0]) ? [(result as unknown[])[0], fields[0]] : [result, fields];
  if (Array.isArray(first)) {
    const rows = (first as (string | null)[][]).map(
      (row) => new Map((columns as FieldPacket[]).map((field, index) => [field.name, readCell(row[index], field)])),
    );
    return { rows, count: rows.length, changed: false, milliseconds };
  }
  const { affectedRows, info } = first as ResultSetHeader;
  const count = Number(/Changed: (\d+)/.exec(info)?.[1] ?? affectedRows);
  const changed = /^\s*(INSERT|UPDATE|DELETE|REPLACE)/i.test(sql)
    ? count > 0
    : /^\s*(CREATE|DROP|ALTER|RENAME|TRUNCATE)/i.test(sql);
  return { rows: [], count, changed, milliseconds };
}

export default defineModule({
  name: 'community.mysql.mysql_query',
  summary: 'Run SQL in MySQL or MariaDB.',
  unpredictable: true,
  params: {
    query: raw('One statement, or a list of them.', { required: true }),
    positional_args: listOf(raw('Values for `%s`.')),
    named_args: mapping('Values for `%(name)s`.'),
    login_db: str('The database.'),
    single_transaction: bool('Undo them all if one fails.', { default: false }),
    session_vars: mapping("The session's variables."),
    ...loginParams,
  },
  rules: { exclusive: [['positional_args', 'named_args']] },

  converge: (args, host) =>
    using(connect(args, host), async function* (session) {
      const queries = [args.query]
        .flat()
        .map((sql) => bindArguments(text(sql), args, (value) => session.literal(value)));
      // The user's SQL runs in the server's own mode, but for the flag that would break our quoting.
      await session.rows("SET SESSION sql_mode = REPLACE(@@GLOBAL.sql_mode, 'NO_BACKSLASH_ESCAPES', '')");
      if (args.login_db) await session.rows(`USE ${quoteName(args.login_db)}`);
      await session.setVariables(args.session_vars);

      const answers: Answer[] = [];
      async function execute(): Promise<void> {
        await session.rows(args.single_transaction ? 'BEGIN' : 'SET autocommit = 1');
        for (const sql of queries) answers.push(await ask(session, sql));
        await session.rows('COMMIT');
      }
      yield { kind: 'statement', execute };
      return {
        changed: answers.some(({ changed }) => changed),
        executed_queries: queries,
        query_result: answers.map(({ rows }) => rows),
        rowcount: answers.map(({ count }) => count),
        execution_time_ms: answers.map(({ milliseconds }) => new Float(Number(milliseconds.toFixed(4)))),
      };
    }),
});
