import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { LAUNCHER } from '#shared/program.ts';

const HOSTS = ['proxy1', 'app1', 'app2'];

const scratch = mkdtempSync(join(tmpdir(), 'towline-demo-'));
const [project, files, serverFolder] = [join(scratch, 'project'), join(scratch, 'hosts'), join(scratch, 'server')];
const daemons: ChildProcess[] = [];

/** The demo's own server, whatever other one this user has logged in to. */
function environment(host = 'operator'): NodeJS.ProcessEnv {
  const { TOWLINE_URL: _url, TOWLINE_TOKEN: _token, TOWLINE_DATABASE: _database, ...rest } = process.env;
  const folders = { XDG_CONFIG_HOME: join(scratch, 'config'), TOWLINE_AGENT_DIR: join(scratch, 'agents', host) };
  return { ...rest, ...folders, TOWLINE_SERVER_DIR: serverFolder };
}

async function towline(args: string[], host?: string): Promise<string> {
  const { stdout } = await promisify(execFile)(process.execPath, [LAUNCHER, ...args], { env: environment(host) });
  return stdout.trimEnd();
}

/** Gives a function that waits for the daemon's log to say something. */
function startDaemon(name: string, args: string[]): (awaited: string) => Promise<void> {
  const log = join(scratch, `${name}.log`);
  const output = openSync(log, 'w');
  const child = spawn(process.execPath, [LAUNCHER, ...args], {
    env: environment(name),
    stdio: ['ignore', output, output],
  });
  daemons.push(child);
  return async (awaited) => {
    while (!readFileSync(log, 'utf8').includes(awaited)) {
      if (child.exitCode !== null) throw new Error(`${name} ended:\n${readFileSync(log, 'utf8')}`);
      await sleep(50);
    }
  };
}

async function stop(): Promise<void> {
  const running = daemons.filter((child) => child.exitCode === null && child.signalCode === null);
  await Promise.all(running.map((child) => child.kill() && once(child, 'exit')));
  rmSync(scratch, { recursive: true, force: true });
}

async function demonstrate(): Promise<void> {
  cpSync('examples/shop', project, { recursive: true });
  console.log(`Starting a server and ${HOSTS.length} agents. All that they write is under ${scratch}.\n`);
  await startDaemon('server', ['server', '--listen', '127.0.0.1:0', '--plain-http'])('"msg":"serving"');
  const publish = ['publish', project, '-e', JSON.stringify({ scratch: files })];
  console.log(await towline(publish));
  await Promise.all(
    HOSTS.map(async (host) => {
      await towline(['agent', 'join', await towline(['token', host])], host);
      startDaemon(host, ['agent', 'start']);
    }),
  );
  const hasRun = ({ recap }: { recap: unknown }): boolean => Boolean(recap);
  while (!JSON.parse(await towline(['status', '--json'])).every(hasRun)) await sleep(200);
  console.log(`
${await towline(['status'])}

Dashboard (the link signs you in, once): ${await towline(['login', '--browser'])}

Things to try in another terminal:
  echo oops >> ${files}/proxy1/nginx/shop.conf    # the agent repairs it
  export TOWLINE_SERVER_DIR=${serverFolder}
  npx towline runs
  npx towline publish ${project} -e scratch=${files} -e shop_domain=new.example

Ctrl-C ends it all, and deletes that folder.`);
}

let stopping: Promise<never> | undefined;
const end = (code: number): Promise<never> => {
  stopping ??= stop().then(() => process.exit(code));
  return stopping;
};
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => end(0));
await demonstrate().catch((error: Error & { stdout?: string }) => {
  if (!stopping) console.error(error.message, error.stdout ?? '');
  return end(1);
});
