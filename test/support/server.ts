import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { LAUNCHER } from '#shared/program.ts';
import { scratch, towline } from './towline.ts';

/** Starts the built command, and ends it with the test. `output()` is all that it has printed. */
export function spawnTowline(args, env) {
  const child = spawn(process.execPath, [LAUNCHER, ...args], { env: { ...process.env, ...env } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const exited = once(child, 'close');
  async function stop(signal: NodeJS.Signals = 'SIGTERM') {
    child.kill(signal);
    await exited;
  }
  onTestFinished(() => stop());
  return { child, exited, stop, output: () => output };
}

async function must(args, options) {
  const { code, stdout, stderr } = await towline(args, options);
  if (code !== 0) throw new Error(`towline ${args.join(' ')}: exit ${code}\n${stdout}${stderr}`);
  return stdout;
}

/** A real `towline server` on a free port of loopback, with its data in a scratch folder. It needs no root. */
export async function startServer(args = [], { folder = scratch(), port = 0, more = {} } = {}) {
  const env = { TOWLINE_SERVER_DIR: folder };
  const running = spawnTowline(['server', '--listen', `127.0.0.1:${port}`, ...args], { ...env, ...more });
  await new Promise((resolve, reject) => {
    running.child.stdout.on('data', () => running.output().includes('"msg":"serving"') && resolve(undefined));
    running.exited.then(() => reject(new Error(`the server ended: ${running.output()}`)));
  });
  const login = JSON.parse(readFileSync(join(folder, 'login.json'), 'utf8'));
  const server = {
    ...running,
    folder,
    env,
    /** `url`, `token` and `authority`, the CA in PEM. */
    login,
    port: Number(new URL(login.url).port),
    /** Runs an operator command against it. */
    attempt: (...words) => towline(words, { env }),
    /** The same, giving its output; throws unless it succeeds. */
    run: (...words) => must(words, { env }),
    /** `status --json`, by host. */
    async status() {
      const hosts = JSON.parse((await server.attempt('status', '--json')).stdout);
      return Object.fromEntries(hosts.map((host) => [host.host, host]));
    },
    /** Joins a real agent, whose state is a scratch folder. Give it only projects that write to scratch folders. */
    async enrol(host) {
      const agentEnv = { TOWLINE_AGENT_DIR: join(scratch(), 'agent') };
      mkdirSync(agentEnv.TOWLINE_AGENT_DIR);
      await must(['agent', 'join', (await server.run('token', host)).trim()], { env: agentEnv });
      return {
        folder: agentEnv.TOWLINE_AGENT_DIR,
        env: agentEnv,
        once: () => towline(['agent', 'once'], { env: agentEnv }),
        start: () => spawnTowline(['agent', 'start'], agentEnv),
      };
    },
  };
  return server;
}
