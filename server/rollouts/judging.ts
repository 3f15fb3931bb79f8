import { A_REBOOT } from '#shared/wire/protocol.ts';
import type { Report } from '#shared/wire/report.ts';
import type { Failure } from '../reports/summary.ts';
import type { Dialect } from '../store/migrations.ts';
import { statement } from '../store/statement.ts';
import type { Database, Row } from '../store/tables.ts';

type Member = Row<'rollout_hosts'>;

interface Run {
  readonly host: string;
  readonly report: Report;
  readonly failure: Failure | undefined;
}

const findMembers = statement<{ name: string }, Member>(
  { name: 'text' },
  'select name as key, rollout_hosts.* from given join rollout_hosts on host = name',
);

const storeStates = statement<{ name: string; next: Member['state']; finished: number }>(
  { name: 'text', next: 'text', finished: 'bigint' },
  'update rollout_hosts set state = next, finished_at = finished from given where host = name',
);

function stateAfter({ state, after_sequence, old_failure }: Member, { report, failure }: Run): Member['state'] {
  if (state === 'pending' || report.check || report.sequence <= after_sequence || report.waitingFor.includes(A_REBOOT))
    return state;
  if (report.outcome === 'converged') return 'done';
  if (failure && (state === 'done' || failure.signature !== old_failure)) return 'failed';
  return state === 'done' ? 'done' : 'excused';
}

/** Counts runs of different hosts towards the roll-out. For each host whose state changes, gives the one that it had. */
export async function judge(
  db: Database,
  dialect: Dialect,
  runs: readonly Run[],
): Promise<Map<string, Member['state']>> {
  const members = await findMembers(
    db,
    dialect,
    runs.map(({ host }) => ({ name: host })),
  );
  const changes = runs.flatMap((run) => {
    const member = members.get(run.host);
    if (!member) return [];
    const next = stateAfter(member, run);
    return next === member.state ? [] : { name: run.host, before: member.state, next, finished: Date.now() };
  });
  await storeStates(db, dialect, changes);
  return new Map(changes.map(({ name, before }) => [name, before]));
}
