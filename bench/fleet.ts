import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';
import { parseArgs } from 'node:util';
import { sql } from 'kysely';
import { Client, Pool } from 'undici';
import { type Login, localLoginFile, sqliteFile } from '#server/folder.ts';
import type { InvitationAnswer } from '#server/routes/access.ts';
import type { PublishAnswer } from '#server/routes/revisions.ts';
import type { RolloutView } from '#server/routes/shapes.ts';
import { Store } from '#server/store/store.ts';
import { LAUNCHER } from '#shared/program.ts';
import { dict } from '#shared/values/plain.ts';
import { encode } from '#shared/wire/codec.ts';
import { parseJoinString } from '#shared/wire/enrolment.ts';
import { AGENT_ROUTES, MAX_WAIT_SECONDS } from '#shared/wire/protocol.ts';
import type { TaskReport } from '#shared/wire/report.ts';
import { Connection, readLogin } from '../cli/operator/connection.ts';
import { sendProject } from '../cli/operator/project.ts';
import { show, timed } from './measure.ts';
import { SimulatedHost } from './simulated-host.ts';

// Loads a server of its own, on loopback, with simulated hosts. Each holds a long poll on its own TLS connection; their
// runs share a pool of connections that are kept open.
const { values } = parseArgs({
  options: {
    hosts: { type: 'string', default: '10000' },
    rate: { type: 'string', default: '1000' },
    seconds: { type: 'string', default: '20' },
    history: { type: 'string', default: '1000000' },
    database: { type: 'string' },
  },
});
const [HOSTS, RATE, SECONDS, HISTORY] = [
  Number(values.hosts),
  Number(values.rate),
  Number(values.seconds),
  Number(values.history),
];
const POOLED = 200;
const ROLLOUT_LIMIT_MS = 300_000;

const TASKS = Array.from(
  { length: 100 },
  (_, index): TaskReport => ({
    ...{
      name: `web : Write configuration file ${index}`,
      action: 'copy',
      play: 'Web servers',
      file: 'roles/web/tasks/main.yml',
    },
    ...{ line: 4 * index + 1, status: 'ok', milliseconds: Math.round(Math.random() * 12) },
  }),
);

const folder = mkdtempSync(join(tmpdir(), 'towline-bench-'));
const data = join(folder, 'server');
const server = spawn(
  process.execPath,
  [LAUNCHER, 'server', '--listen', '127.0.0.1:0', ...(values.database ? ['--database', values.database] : [])],
  {
    env: { ...process.env, TOWLINE_SERVER_DIR: data },
    stdio: ['ignore', 'pipe', 'inherit'],
  },
);

function memory(field: 'VmRSS' | 'VmHWM'): string {
  const [, kilobytes] =
    new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${server.pid}/status`, 'utf8')) ?? [];
  return `${Math.round(Number(kilobytes) / 1024)} MiB`;
}

/** User and system time, which /proc counts in hundredths of a second. */
function processorMs(): number {
  const fields = readFileSync(`/proc/${server.pid}/stat`, 'utf8').split(' ');
  return (Number(fields[13]) + Number(fields[14])) * 10;
}

function percentile(times: readonly number[], share: number): string {
  return `${times.toSorted((a, b) => a - b)[Math.min(times.length - 1, Math.floor(times.length * share))]?.toFixed(0)} ms`;
}

async function eachOf<T>(items: readonly T[], work: (item: T, index: number) => Promise<unknown>): Promise<void> {
  const queue = items.entries();
  await Promise.all(
    Array.from({ length: POOLED }, async () => {
      for (const [index, item] of queue) await work(item, index);
    }),
  );
}

async function publish(api: Connection, version: number): Promise<RolloutView> {
  const project = join(folder, 'project');
  mkdirSync(join(project, 'roles/web/tasks'), { recursive: true });
  const tasks = TASKS.map(
    (_, index) =>
      `- name: Write configuration file ${index}\n  copy:\n    content: "{{ version }} {{ rack }}"\n    dest: /etc/web/${index}\n`,
  );
  const hosts = Array.from({ length: HOSTS }, (_, index) => `web${index} rack=${index}\n`);
  writeFileSync(join(project, 'roles/web/tasks/main.yml'), tasks.join(''));
  writeFileSync(join(project, 'inventory.ini'), `[web]\n${hosts.join('')}[web:vars]\nversion=${version}\n`);
  writeFileSync(join(project, 'site.yml'), '- name: Web servers\n  hosts: web\n  roles: [web]\n');
  const { snapshot } = await sendProject(api, project, {});
  return (await api.send<PublishAnswer>('POST', '/rollouts', { snapshot, source: 'benchmark' })).rollout;
}

async function enrol(api: Connection, pool: Pool): Promise<SimulatedHost[]> {
  const invitation = parseJoinString(
    (await api.send<InvitationAnswer>('POST', '/join-strings', { host: 'web*', uses: HOSTS })).join,
  );
  const hosts = Array.from({ length: HOSTS }, (_, index) => new SimulatedHost(`web${index}`, invitation, pool));
  await eachOf(hosts, async (host, index) => {
    const facts = {
      memtotal_mb: 1024 * (1 + (index % 8)),
      distribution: 'Debian',
      default_ipv4: { address: `10.0.${index >> 8}.${index % 256}` },
    };
    await host.join();
    await host.call('PUT', AGENT_ROUTES.facts, { facts: encode(dict(facts)) });
    await host.pull();
  });
  return hosts;
}

/** Holds a long poll until the connection is ended, and reports a run of each new revision. */
async function attend(host: SimulatedHost, line: Client): Promise<void> {
  for (let owed = false; !line.destroyed; ) {
    const before = host.manifest?.revision;
    const answer = await (owed ? host.report({ tasks: TASKS }) : host.pull(MAX_WAIT_SECONDS, line));
    if (answer.status >= 400) await sleep(Number(answer.headers['retry-after'] ?? 1) * 1000);
    else owed = host.manifest?.revision !== before;
  }
}

/** Runs begin on time whether or not earlier ones have ended, so a slow server cannot lower the load. */
async function measureRuns(
  hosts: readonly SimulatedHost[],
  seconds: number,
): Promise<{ times: number[]; shed: number }> {
  const [started, runs, times]: [number, Promise<void>[], number[]] = [performance.now(), [], []];
  async function run(host: SimulatedHost, due: number): Promise<void> {
    if ((await host.pull()).status < 400 && (await host.report({ tasks: TASKS })).status === 204)
      times.push(performance.now() - due);
  }
  for (let index = 0; index < RATE * seconds; index++) {
    const due = started + (index * 1000) / RATE;
    if (due > performance.now()) await sleep(due - performance.now());
    runs.push(run(hosts[index % hosts.length] as SimulatedHost, due));
  }
  await Promise.all(runs);
  return { times, shed: runs.length - times.length };
}

async function measurePublish(api: Connection, probe: SimulatedHost): Promise<void> {
  const waits: number[] = [];
  let rollout: RolloutView | undefined;
  const publishing = timed(async () => (rollout = await publish(api, 2)));
  while (!(await Promise.race([publishing, sleep(20)]))) waits.push(await timed(() => probe.call('GET', '/healthz')));
  show(`A publish for ${HOSTS} hosts`, `${((await publishing) / 1000).toFixed(1)} s`);
  show('  longest wait of another request meanwhile', percentile(waits, 1));
  const deadline = Date.now() + ROLLOUT_LIMIT_MS;
  const rolling = await timed(async () => {
    while (rollout?.state === 'rolling' && Date.now() < deadline)
      rollout = await sleep(200).then(() => api.get<RolloutView>(`/rollouts/${rollout?.id}`));
  });
  show(`  its roll-out in three waves, until ${rollout?.state}`, `${(rolling / 1000).toFixed(1)} s`);
}

/** Copies the runs that were reported until there are as many as a long history would have. */
async function lengthenHistory(): Promise<void> {
  const store = await Store.open(values.database ?? sqliteFile(data), () => {});
  const count = async (): Promise<number> =>
    Number(
      (
        await store.db
          .selectFrom('runs')
          .select((row) => row.fn.countAll().as('runs'))
          .execute()
      )[0]?.runs,
    );
  const size = (): number => (values.database ? 0 : statSync(sqliteFile(data)).size);
  const [before, bytes] = [await count(), size()];
  const rest = sql.raw('revision, cause, outcome, status, checked, started_at, milliseconds, recap, outline, detail');
  for (let runs = before; runs < HISTORY; runs = await count()) {
    await store.write((db) =>
      sql`insert into runs (host, report, ${rest}) select host, substr(report, 1, 20) || ${`-${runs}-`} || id, ${rest} from runs limit ${Math.min(10_000, HISTORY - runs)}`.execute(
        db,
      ),
    );
  }
  if (bytes && HISTORY > before)
    show(
      'An unchanged run of 100 tasks, with its indexes',
      `${Math.round((size() - bytes) / (HISTORY - before))} bytes`,
    );
  await store.close();
}

async function measureQueries(api: Connection): Promise<void> {
  const queries = [
    ['/fleet', ''],
    ['/hosts', 'group=web and facts.memtotal_mb<2048'],
    ['/runs', ''],
    ['/runs', 'web7'],
    ['/runs', 'web'],
  ] as const;
  for (const [path, filter] of queries) await showMedian(`GET ${path} ${filter}`, () => api.get(path, { filter }));
}

async function showMedian(what: string, work: () => Promise<unknown>): Promise<void> {
  const times: number[] = [];
  while (times.length < 7) times.push(await timed(work));
  show(what, percentile(times, 0.5));
}

async function measurePages(line: Client, token: string): Promise<void> {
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

async function measure(login: Login): Promise<void> {
  const api = new Connection(login);
  const connect = { secureContext: createSecureContext({ ca: login.authority }), timeout: 120_000 };
  const pool = new Pool(login.url, { connect, connections: POOLED });
  await publish(api, 1);
  const hosts = await enrol(api, pool);
  const lines: Client[] = [];
  await eachOf(hosts, async (host) => {
    const line = new Client(login.url, { connect, headersTimeout: 0 });
    lines.push(line);
    await host.pull(0, line);
    attend(host, line).catch((error) => line.destroyed || show(`${host.name} lost its poll`, error.message));
  });
  await measureRuns(hosts, 3);
  show(`Memory with ${HOSTS} connected hosts`, memory('VmRSS'));
  const before = processorMs();
  const { times, shed } = await measureRuns(hosts, SECONDS);
  show(
    `${RATE} runs a second for ${SECONDS} s: median, p99`,
    `${percentile(times, 0.5)}, ${percentile(times, 0.99)}; ${shed} turned away`,
  );
  show("  the server's processor time for each", `${((processorMs() - before) / times.length).toFixed(2)} ms`);
  await measurePublish(api, hosts[0] as SimulatedHost);
  show('Peak memory', memory('VmHWM'));
  await Promise.all([pool, ...lines].map((line) => line.destroy()));
  await lengthenHistory();
  await measureQueries(api);
  await measurePages(new Client(login.url, { connect }), login.token);
}

try {
  await once(server.stdout, 'data');
  await measure(readLogin(localLoginFile(data)) as Login);
} finally {
  server.kill();
  await once(server, 'close');
  rmSync(folder, { recursive: true, force: true });
}
