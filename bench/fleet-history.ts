import { sql } from 'kysely';
import type { Dispatcher } from 'undici';
import { Store } from '#server/store/store.ts';
import type { Connection } from '../cli/operator/connection.ts';
import { median, show, timed } from './measure.ts';

const SIZES = {
  sqlite: sql<{ size: number }>`select page_count * page_size as size from pragma_page_count, pragma_page_size`,
  postgres: sql<{ size: number }>`select pg_total_relation_size('runs') as size`,
};

/** Copies the runs that were reported until there are as many as a long history would have. */
export async function lengthenHistory(database: string, wanted: number): Promise<void> {
  const store = await Store.open(database, console.error);
  const measure = async (query: (typeof SIZES)['sqlite']): Promise<number> =>
    Number((await query.execute(store.db)).rows[0]?.size);
  const [before, bytes] = [await measure(sql`select count(*) as size from runs`), await measure(SIZES[store.dialect])];
  const rest = sql.raw('revision, cause, outcome, status, checked, started_at, milliseconds, recap, outline, detail');
  for (let runs = before; runs < wanted;) {
    const copy = sql`
      insert into runs (host, report, ${rest})
      select host, substr(report, 1, 20) || ${`-${runs}-`} || id, ${rest} from runs limit ${Math.min(10_000, wanted - runs)}`;
    runs += Number((await store.write((db) => copy.execute(db))).numAffectedRows);
  }
  const each = ((await measure(SIZES[store.dialect])) - bytes) / (wanted - before);
  if (wanted > before) show('An unchanged run of 100 tasks, with its indexes', `${each.toFixed(0)} bytes`);
  await store.close();
}

async function showMedian(what: string, work: () => Promise<unknown>): Promise<void> {
  const times: number[] = [];
  while (times.length < 7) times.push(await timed(work));
  show(what, `${median(times).toFixed(0)} ms`);
}

export async function measureQueries(api: Connection): Promise<void> {
  const queries = [
    ['/fleet', ''],
    ['/hosts', 'group=web and facts.memtotal_mb<2048'],
    ['/runs', ''],
    ['/runs', 'web7'],
    ['/runs', 'web'],
  ] as const;
  for (const [path, filter] of queries) await showMedian(`GET ${path} ${filter}`, () => api.get(path, { filter }));
}

export async function measurePages(line: Dispatcher, token: string): Promise<void> {
  const form = {
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: String(new URLSearchParams({ token })),
  };
  const { headers } = await line.request({ method: 'POST', path: '/login', ...form });
  const cookie = String(headers['set-cookie']).split(';')[0];
  for (const path of ['/', '/?filter=facts.memtotal_mb%3C2048', '/hosts/web7', '/runs', '/runs/7', '/revisions']) {
    await showMedian(`The page ${path}`, async () => {
      const { statusCode, body } = await line.request({ method: 'GET', path, headers: { cookie } });
      if (statusCode !== 200) throw new Error(`${path} answered ${statusCode}`);
      await body.text();
    });
  }
  await line.destroy();
}
