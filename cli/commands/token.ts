import { Command } from 'commander';
import type { InvitationAnswer, Tokens } from '#server/routes/access.ts';
import { TowlineError } from '#shared/source/error.ts';
import { type Connection, connect } from '../operator/connection.ts';
import { addFormatOptions, duration, type FormatFlags, positive, printList, terminal } from '../operator/tables.ts';
import { writeNotice } from '../output/streams.ts';

interface Flags extends FormatFlags {
  readonly uses?: number;
  readonly expires?: number;
  readonly operator?: string;
  readonly readOnly?: boolean;
  readonly list?: boolean;
  readonly install?: boolean;
}

async function list(server: Connection, flags: FormatFlags): Promise<void> {
  const { operators, join_strings } = await server.get<Tokens>('/tokens');
  const rows = [
    ...operators.map(({ name, role, expires_at }) => ({ kind: 'operator', id: name, allows: role, expires_at })),
    ...join_strings.map(({ id, host, remaining, expires_at }) => ({
      kind: 'join string',
      id,
      allows: `${remaining} of ${host}`,
      expires_at,
    })),
  ];
  const columns = (['kind', 'id', 'allows', 'expires_at'] as const).map((title) => ({
    title,
    cell: (row: (typeof rows)[number]) => row[title],
  }));
  printList(rows, columns, flags, 'There are no tokens.');
}

async function token(host: string | undefined, flags: Flags): Promise<void> {
  const { uses, expires: seconds, operator, readOnly } = flags;
  if ([host, operator, flags.list].filter(Boolean).length !== 1)
    throw new TowlineError('Give one of a host, --operator NAME and --list');
  if (readOnly && !operator) throw new TowlineError('--read-only goes with --operator');
  const server = await connect();
  if (flags.list) return list(server, flags);
  if (operator) {
    const made = await server.send<{ token: string }>('POST', '/operators', {
      name: operator,
      role: readOnly ? 'read-only' : 'admin',
      seconds,
    });
    return terminal.line(made.token);
  }
  const { join, install } = await server.send<InvitationAnswer>('POST', '/join-strings', { host, uses, seconds });
  terminal.line(flags.install ? install : join);
  if (!flags.install && process.stderr.isTTY) {
    writeNotice(`\nOr, to install the agent as well, run this as root on the host:\n\n${install}\n`);
  }
}

export default addFormatOptions(new Command('token'))
  .description("Make a host's join string, or an operator's token. It alone goes to standard output.")
  .argument('[host]', "the host's name in the inventory; with --uses, a pattern such as 'web-*'")
  .option('--install', 'print the one line that installs the agent on a bare host and joins')
  .option('--uses <count>', 'make it reusable, for this many hosts that have never joined', positive)
  .option(
    '--expires <duration>',
    'how long it can be used (default: 1d for a join string, and for ever for an operator)',
    duration,
  )
  .option('--operator <name>', "make an operator's token")
  .option('--read-only', 'the operator may only look')
  .option('--list', 'list the operators, and the join strings that can still be used')
  .addHelpText(
    'after',
    "\nExamples:\n  towline token web1\n  towline token 'web-*' --uses 20 --expires 7d\n  towline token --operator grafana --read-only",
  )
  .action(token);
