import { sql } from 'kysely';
import { recapFrom } from '#shared/events/events.ts';
import type { Fleet } from '../fleet.ts';
import { Refusal } from '../refusal.ts';
import { unpackRun } from '../reports/packing.ts';
import { moment, type NewestFirst, type Page, type RunDetail, type RunSummary, toPage } from '../routes/shapes.ts';
import type { Row } from '../store/tables.ts';
import { listHosts } from './hosts.ts';

const COLUMNS = ['host', 'status', 'revision', 'cause', 'checked', 'started_at', 'milliseconds', 'recap'] as const;

function summarise(row: Pick<Row<'runs'>, 'id' | (typeof COLUMNS)[number]>): RunSummary {
  const { id, host, status, revision, cause, checked, started_at, milliseconds } = row;
  const recap = recapFrom(JSON.parse(row.recap));
  return {
    id,
    host,
    status,
    revision,
    trigger: cause,
    check: checked === 1,
    started_at: moment(started_at),
    milliseconds,
    recap,
  };
}

interface RunQuery extends NewestFirst {
  /** Every host's, if there is no list. */
  readonly hosts?: readonly string[] | undefined;
  readonly status?: RunSummary['status'] | undefined;
}

/** For more hosts than this, walking back through all runs finds a page sooner than sorting all of theirs. */
const FEW_HOSTS = 50;

export async function listRuns({ store }: Fleet, { hosts, status, after, limit }: RunQuery): Promise<Page<RunSummary>> {
  if (hosts?.length === 0) return { items: [], next: null };
  let query = store.db.selectFrom('runs').select(['id', ...COLUMNS]);
  if (after !== undefined) query = query.where('id', '<', after);
  if (status) query = query.where('status', '=', status);
  if (hosts && hosts.length <= FEW_HOSTS) query = query.where('host', 'in', hosts);
  else if (hosts) {
    // One parameter holds any number of names. SQLite's unary plus keeps it off the index of hosts.
    const listed = sql<boolean>`+host in (select value from json_each(${JSON.stringify(hosts)}))`;
    query = query.where(store.dialect === 'sqlite' ? listed : sql<boolean>`host = any(${hosts})`);
  }
  const rows = await query
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .execute();
  return toPage(rows.map(summarise), limit, ({ id }) => id);
}

/** The runs of the hosts that pass a filter. */
export async function searchRuns(
  fleet: Fleet,
  { filter, ...query }: Omit<RunQuery, 'hosts'> & { readonly filter: string },
): Promise<Page<RunSummary>> {
  const hosts = filter.trim() ? (await listHosts(fleet, filter)).map(({ host }) => host) : undefined;
  return listRuns(fleet, { ...query, hosts });
}

export async function findRun({ store }: Fleet, id: number): Promise<RunDetail> {
  const row = await store.db
    .selectFrom('runs')
    .innerJoin('outlines', 'outlines.id', 'outline')
    .select(['runs.id', ...COLUMNS, 'detail', 'tasks'])
    .where('runs.id', '=', id)
    .executeTakeFirst();
  if (!row) throw new Refusal(404, `There is no run ${id}`);
  const { error = null, waitingFor, pendingHandlers, ...rest } = unpackRun(row.tasks, row.detail);
  return { ...summarise(row), error, waiting_for: waitingFor, pending_handlers: pendingHandlers, ...rest };
}
