// Measures a real agent against a real server on loopback. Usage: node bench/agent.ts [--runs N] [--idle SECONDS] [--megabytes N]
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { localLoginFile } from '#server/folder.ts';
import { LAUNCHER } from '#shared/program.ts';
import { Connection } from '../cli/operator/connection.ts';
import { median, show, timed } from './measure.ts';
import { about, memoryBytes } from './processes.ts';

const { values } = parseArgs({
  options: {
    runs: { type: 'string', default: '1000' },
    idle: { type: 'string', default: '120' },
    megabytes: { type: 'string', default: '1024' },
  },
});
const [RUNS, IDLE_SECONDS, MEGABYTES] = [Number(values.runs), Number(values.idle), Number(values.megabytes)];
const TASKS = 100;
const SAMPLES = 9;

const folder = mkdtempSync(join(tmpdir(), 'towline-bench-'));
const [project, out, state] = [join(folder, 'project'), join(folder, 'out'), join(folder, 'agent')];
const env = { ...process.env, TOWLINE_SERVER_DIR: join(folder, 'server'), TOWLINE_AGENT_DIR: state };
const children: ChildProcess[] = [];

function start(...args: string[]): ChildProcess {
  const child = spawn(process.execPath, [LAUNCHER, ...args], {
    env,
    cwd: project,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  children.push(child);
  return child;
}

async function towline(...args: string[]): Promise<string> {
  return (await promisify(execFile)(process.execPath, [LAUNCHER, ...args], { env, cwd: project })).stdout.trim();
}

async function until(done: () => boolean): Promise<void> {
  for (const deadline = Date.now() + 600_000; !done(); await sleep(2))
    if (Date.now() > deadline) throw new Error('timed out');
}

/** In megabytes of a million bytes. */
function memory(pid: number | undefined, field: string): number {
  return memoryBytes(pid, field) / 1e6;
}

function cpuMs(pid: number | undefined): number {
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.reduce((sum, thread) => sum + Number.parseInt(about(pid, `task/${thread}/schedstat`), 10) / 1e6, 0);
}

function writeProject(greeting: string, more = ''): void {
  const task = (n: number): string =>
    `    - template: { src: site.j2, dest: ${out}/site${n}.conf, mode: '0644' }\n      vars: { n: ${n} }\n`;
  const tasks = Array.from({ length: TASKS - 1 }, (_, n) => task(n)).join('');
  writeFileSync(
    join(project, 'site.yml'),
    `- hosts: all\n  tasks:\n${tasks}    - copy: { content: ${greeting}, dest: ${out}/greeting }\n${more}`,
  );
}

async function measure(): Promise<void> {
  for (const each of [project, out]) mkdirSync(each);
  writeFileSync(join(project, 'ansible.cfg'), '[defaults]\ninventory = hosts\n');
  writeFileSync(join(project, 'hosts'), 'web1 port=8080\n');
  writeFileSync(join(project, 'towline.yml'), "schedule: '0 0 1 1 *'\n");
  writeFileSync(join(project, 'site.j2'), 'server {{ n }} on {{ ansible_facts.hostname }}:{{ port }};\n');
  writeProject('v0');
  const server = start('server', '--listen', '127.0.0.1:0');
  await once(server.stdout as NodeJS.ReadableStream, 'data');
  const api = new Connection(JSON.parse(readFileSync(localLoginFile(env.TOWLINE_SERVER_DIR), 'utf8')));
  await towline('publish');
  await towline('agent', 'join', await towline('token', 'web1'));

  const agent = start('agent', 'start');
  let runs = 0;
  createInterface(agent.stdout as NodeJS.ReadableStream).on('line', (line) => {
    const { outcome, level, msg } = JSON.parse(line);
    if (level > 40) throw new Error(msg);
    if (outcome) runs++;
  });
  /** Until the server has acknowledged the run's report. */
  const wholeRun = async (cause: () => unknown): Promise<void> => {
    const before = runs;
    await cause();
    await until(() => runs > before && readdirSync(join(state, 'outbox')).length === 0);
  };
  const converge = (): Promise<void> => wholeRun(() => api.send('POST', '/converges', { filter: 'web1' }));
  const greeting = (): string => readFileSync(join(out, 'greeting'), 'utf8');
  await wholeRun(() => {});

  const applies: number[] = [];
  const wholes: number[] = [];
  const onces: number[] = [];
  const repairs: number[] = [];
  const publishes: number[] = [];
  for (let sample = 0; sample < SAMPLES; sample++) {
    await sleep(200);
    applies.push(await timed(() => towline('apply', '--as', 'web1', 'site.yml')));
    wholes.push(await timed(converge));
    await sleep(200);
    onces.push(await timed(() => towline('agent', 'once')));
  }
  for (let sample = 0; sample < SAMPLES; sample++) {
    await sleep(500);
    await wholeRun(async () => {
      writeFileSync(join(out, 'greeting'), 'by hand');
      repairs.push(await timed(() => until(() => greeting() === 'v0')));
    });
  }
  for (let sample = 1; sample <= SAMPLES; sample++) {
    await sleep(1000);
    writeProject(`v${sample}`);
    await wholeRun(async () =>
      publishes.push(await timed(() => Promise.all([towline('publish'), until(() => greeting() === `v${sample}`)]))),
    );
  }
  show(`apply, ${TASKS} converged tasks`, `${median(applies).toFixed(0)} ms`);
  show(
    'daemon: wake, pull, converge, report',
    `${median(wholes).toFixed(0)} ms (${(median(wholes) / median(applies)).toFixed(2)} times apply)`,
  );
  show("'towline agent once', with its own start", `${median(onces).toFixed(0)} ms`);
  show('hand edit until repaired', `${median(repairs).toFixed(0)} ms`);
  show("start of 'towline publish' until applied", `${median(publishes).toFixed(0)} ms`);

  const resident = (): string =>
    `${memory(agent.pid, 'VmRSS').toFixed(1)} MB resident, ${memory(agent.pid, 'RssAnon').toFixed(1)} MB of it private`;
  for (let run = 1; run <= RUNS; run++) {
    await converge();
    if (run % Math.ceil(RUNS / 5) === 0)
      show(`after ${run} runs`, `${resident()}, ${readdirSync(`/proc/${agent.pid}/fd`).length} open files`);
  }
  await sleep(5000);
  const before = cpuMs(agent.pid);
  await sleep(IDLE_SECONDS * 1000);
  show(
    `idle for ${IDLE_SECONDS} s`,
    `${resident()}, ${((cpuMs(agent.pid) - before) / IDLE_SECONDS / 10).toFixed(3)}% of a core`,
  );

  if (MEGABYTES === 0) return;
  for (let piece = 0; piece < MEGABYTES; piece++) appendFileSync(join(project, 'large'), randomBytes(2 ** 20));
  writeProject(`v${SAMPLES}`, `    - copy: { src: large, dest: ${out}/large }\n`);
  const peaks = { publish: 0, server: 0, agent: 0, worker: 0 };
  const publish = start('publish');
  const sampler = setInterval(() => {
    const worker = Number.parseInt(about(agent.pid, `task/${agent.pid}/children`), 10);
    const pids = { publish: publish.pid, server: server.pid, agent: agent.pid, worker };
    for (const name of Object.keys(peaks) as (keyof typeof peaks)[])
      peaks[name] = Math.max(peaks[name], memory(pids[name], 'VmRSS'));
  }, 20);
  const took = await timed(() => wholeRun(() => {})).finally(() => clearInterval(sampler));
  if (!existsSync(join(out, 'large')) || statSync(join(out, 'large')).size !== MEGABYTES * 2 ** 20)
    throw new Error('the file did not arrive');
  const figures = Object.entries(peaks).map(([name, peak]) => `${name} ${peak.toFixed(0)} MB`);
  show(
    `a file of ${MEGABYTES} MiB, from publish to host`,
    `${(took / 1000).toFixed(1)} s; peaks: ${figures.join(', ')}`,
  );
}

try {
  await measure();
} finally {
  const running = children.filter((child) => child.exitCode === null);
  await Promise.all(running.map((child) => child.kill() && once(child, 'exit')));
  rmSync(folder, { recursive: true, force: true });
}
