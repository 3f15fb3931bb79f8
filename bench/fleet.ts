import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { Client } from 'undici';
import { type Login, localLoginFile, sqliteFile } from '#server/folder.ts';
import { collectInSpareTime } from '#server/heap.ts';
import type { InvitationAnswer } from '#server/routes/access.ts';
import type { PublishAnswer } from '#server/routes/revisions.ts';
import type { RolloutView } from '#server/routes/shapes.ts';
import { LAUNCHER } from '#shared/program.ts';
import { dict } from '#shared/values/plain.ts';
import { encode } from '#shared/wire/codec.ts';
import { parseJoinString } from '#shared/wire/enrolment.ts';
import { AGENT_ROUTES } from '#shared/wire/protocol.ts';
import type { TaskReport } from '#shared/wire/report.ts';
import { Connection, readLogin } from '../cli/operator/connection.ts';
import { sendProject } from '../cli/operator/project.ts';
import { installPostgres, Postgres } from '../test/system/postgres.ts';
import { lengthenHistory, measurePages, measureQueries } from './fleet-history.ts';
import { lines, show, timed, times, writeTree } from './measure.ts';
import { about, memoryBytes } from './processes.ts';
import { SimulatedDaemon } from './simulated-daemon.ts';

// Loads a server of its own, on loopback, with simulated hosts. `--postgres` gives it a PostgreSQL of its own too.
const { values } = parseArgs({
  options: {
    hosts: { type: 'string', default: '10000' },
    rate: { type: 'string', default: '1000' },
    seconds: { type: 'string', default: '20' },
    history: { type: 'string', default: '1000000' },
    postgres: { type: 'boolean' },
  },
});
const [HOSTS, RATE, SECONDS] = [Number(values.hosts), Number(values.rate), Number(values.seconds)];
/** Hosts that join at once. */
const LANES = 200;
/** For all hosts to open their first poll. */
const OPENING_MS = 8000;
const WARMING_SECONDS = 3;
const TIMER_RUNS = Math.min(HOSTS, 2000);
const ROLLOUT_LIMIT_MS = 300_000;

const TASKS = times(
  100,
  (index): TaskReport => ({
    name: `web : Write configuration file ${index}`,
    action: 'copy',
    play: 'Web servers',
    file: 'roles/web/tasks/main.yml',
    line: 4 * index + 1,
    status: 'ok',
    milliseconds: Math.round(Math.random() * 12),
  }),
);

// Its polls would teach V8 to keep every report in the old heap, and collecting that would take the server's cores.
setFlagsFromString('--no-allocation-site-pretenuring');
collectInSpareTime();
if (values.postgres) installPostgres();
const postgres = values.postgres ? new Postgres() : undefined;
const folder = mkdtempSync(join(tmpdir(), 'towline-bench-'));
const data = join(folder, 'server');
const database = postgres?.newDatabase() ?? sqliteFile(data);
const server = spawn(process.execPath, [LAUNCHER, 'server', '--listen', '127.0.0.1:0', '--database', database], {
  env: { ...process.env, TOWLINE_SERVER_DIR: data },
  stdio: ['ignore', 'pipe', 'inherit'],
});

function childrenOf(pid: number | undefined): number[] {
  return about(pid, `task/${pid}/children`, server.pid).match(/\d+/g)?.map(Number) ?? [];
}

/** In MiB. */
function memory(pid: number | undefined, field: 'VmRSS' | 'VmHWM'): number {
  return Math.round(memoryBytes(pid, field, server.pid) / 2 ** 20);
}

/** User and system time of a process and its children, ended or not. /proc counts in hundredths of a second. */
function processorMs(pid: number | undefined): number {
  const ticks = about(pid, 'stat', server.pid).split(' ').slice(13, 17);
  return sum([...ticks.map((count) => Number(count) * 10), ...childrenOf(pid).map(processorMs)]);
}

/** Gives the processor time that the work took, for each of so many runs. */
async function costOf(runs: number, work: () => Promise<unknown>): Promise<string> {
  const watched = Object.entries({ server, ...(postgres && { PostgreSQL: postgres }) });
  const before = watched.map(([name, { pid }]) => ({ name, pid, used: processorMs(pid) }));
  const own = process.cpuUsage();
  await work();
  const each = (name: string, milliseconds: number): string => `${name} ${(milliseconds / runs).toFixed(2)} ms`;
  const costs = before.map(({ name, pid, used }) => each(name, processorMs(pid) - used));
  return [...costs, each('generator', sum(Object.values(process.cpuUsage(own))) / 1000)].join(', ');
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

/** Since this was last asked. */
function turnedAway(hosts: readonly SimulatedDaemon[]): string {
  const count = sum(hosts.map((host) => host.turnedAway));
  for (const host of hosts) host.turnedAway = 0;
  return `${count} turned away`;
}

function percentile(delays: readonly number[], share: number): string {
  return `${delays.toSorted((a, b) => a - b)[Math.min(delays.length - 1, Math.floor(delays.length * share))]?.toFixed(0)} ms`;
}

async function eachOf<T>(items: readonly T[], work: (item: T, index: number) => Promise<unknown>): Promise<void> {
  const queue = items.entries();
  await Promise.all(
    times(LANES, async () => {
      for (const [index, item] of queue) await work(item, index);
    }),
  );
}

async function publish(api: Connection, version: number): Promise<RolloutView> {
  const project = join(folder, 'project');
  writeTree(project, {
    'site.yml': '- name: Web servers\n  hosts: web\n  roles: [web]\n',
    'inventory.ini': `[web]\n${lines(HOSTS, (index) => `web${index} rack=${index}`)}[web:vars]\nversion=${version}\n`,
    'roles/web/tasks/main.yml': lines(
      TASKS.length,
      (index) =>
        `- name: Write configuration file ${index}\n  copy:\n    content: "{{ version }} {{ rack }}"\n    dest: /etc/web/${index}`,
    ),
  });
  const { snapshot } = await sendProject(api, project, {});
  return (await api.send<PublishAnswer>('POST', '/rollouts', { snapshot, source: 'benchmark' })).rollout;
}

async function enrol(api: Connection, connect: () => Client): Promise<SimulatedDaemon[]> {
  const invitation = parseJoinString(
    (await api.send<InvitationAnswer>('POST', '/join-strings', { host: 'web*', uses: HOSTS })).join,
  );
  const hosts = times(HOSTS, (index) => new SimulatedDaemon(`web${index}`, invitation, connect, TASKS));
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

async function untilRun(hosts: readonly SimulatedDaemon[]): Promise<void> {
  while (hosts.some(({ due, delays }) => delays.length < due.length)) await sleep(100);
}

/** A run's delay counts from the moment that it was due, so a slow server cannot hide by lowering the load. */
async function measureRuns(hosts: readonly SimulatedDaemon[]): Promise<void> {
  // The first poll after a silence is a write, and 10,000 of those at once would be a flood of their own.
  await eachOf(hosts, (host) => host.pull(0.001));
  const from = performance.now() + OPENING_MS + WARMING_SECONDS * 1000;
  const dues = times(RATE * (WARMING_SECONDS + SECONDS), (index) => from + (index / RATE - WARMING_SECONDS) * 1000);
  for (const [index, due] of dues.entries()) hosts[index % HOSTS]?.due.push(due);

  await eachOf(hosts, async (host) => {
    void host.attend();
    await sleep((OPENING_MS * LANES) / HOSTS / 2);
  });
  await sleep(from - performance.now());
  const cost = await costOf(RATE * SECONDS, () => sleep(SECONDS * 1000).then(() => untilRun(hosts)));
  const delays = hosts.flatMap(({ due, delays }) => delays.filter((_, run) => Number(due[run]) >= from));
  show(
    `${RATE} runs a second for ${SECONDS} s: median, p99`,
    `${percentile(delays, 0.5)}, ${percentile(delays, 0.99)}; ${turnedAway(hosts)}`,
  );
  show('  processor time for each', cost);
  show(`  memory with ${HOSTS} connected hosts`, `${memory(server.pid, 'VmRSS')} MiB`);
}

/** More than the server can take, so that it has to turn some away until later. */
async function measureFlood(api: Connection, hosts: readonly SimulatedDaemon[]): Promise<void> {
  for (const host of hosts) host.due.push(performance.now());
  await api.send('POST', '/converges', { filter: 'all' });
  await untilRun(hosts);
  const last = hosts.map((host) => Number(host.delays.at(-1)));
  show('All run at once: median, last', `${percentile(last, 0.5)}, ${percentile(last, 1)}; ${turnedAway(hosts)}`);
}

async function measurePublish(api: Connection, hosts: readonly SimulatedDaemon[]): Promise<void> {
  const waits: number[] = [];
  let rollout: RolloutView | undefined;
  const publishing = timed(async () => (rollout = await publish(api, 2)));
  let most = 0;
  while (!(await Promise.race([publishing, sleep(20)]))) {
    most = Math.max(most, sum([server.pid, ...childrenOf(server.pid)].map((pid) => memory(pid, 'VmRSS'))));
    waits.push(await timed(() => api.get('/me')));
  }
  show(`A publish for ${HOSTS} hosts`, `${((await publishing) / 1000).toFixed(1)} s`);
  show('  longest wait of another request meanwhile', percentile(waits, 1));
  show('  memory meanwhile, with the process that loads it', `${most} MiB`);
  const began = performance.now();
  const cost = await costOf(HOSTS, async () => {
    while (rollout?.state === 'rolling' && performance.now() < began + ROLLOUT_LIMIT_MS)
      rollout = await sleep(200).then(() => api.get<RolloutView>(`/rollouts/${rollout?.id}`));
  });
  show(
    `  its roll-out in three waves, until ${rollout?.state}`,
    `${((performance.now() - began) / 1000).toFixed(1)} s; ${turnedAway(hosts)}`,
  );
  show('  processor time for each host', cost);
  show("  the server's peak memory so far", `${memory(server.pid, 'VmHWM')} MiB`);
}

/** An agent on a timer is a new process at each run, so it has no connection and no TLS session to resume. */
async function measureTimers(hosts: readonly SimulatedDaemon[], connect: () => Client): Promise<void> {
  const cost = await costOf(TIMER_RUNS, () =>
    eachOf(hosts.slice(0, TIMER_RUNS), async (host) => {
      host.line = connect();
      await host.pull();
      await host.report({ tasks: TASKS });
      await host.line.close();
    }),
  );
  show('Processor time for a run on a new connection', cost);
}

async function measure(login: Login): Promise<void> {
  const api = new Connection(login);
  const tls = { secureContext: createSecureContext({ ca: login.authority }), timeout: 120_000 };
  const connect = (): Client => new Client(login.url, { connect: tls });
  await publish(api, 1);
  const hosts = await enrol(api, connect);
  await measureRuns(hosts);
  await measurePublish(api, hosts);
  await measureFlood(api, hosts);
  show("The server's peak memory", `${memory(server.pid, 'VmHWM')} MiB`);
  await Promise.all(hosts.map((host) => host.stop()));
  await lengthenHistory(database, Number(values.history));
  await measureQueries(api);
  await measurePages(connect(), login.token);
  await measureTimers(hosts, connect);
}

process.once('exit', () => {
  server.kill('SIGKILL');
  postgres?.remove();
  rmSync(folder, { recursive: true, force: true });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
console.log(`The server on ${postgres ? 'PostgreSQL' : 'SQLite'}`);
await once(server.stdout, 'data');
await measure(readLogin(localLoginFile(data)) as Login);
process.exit();
