import { Command, Option } from 'commander';
import type { LogFormat } from '#agent/daemon/log.ts';
import { TowlineError } from '#shared/source/error.ts';
import { printable } from '#shared/text/printable.ts';
import { readInput } from '../input.ts';
import { addPauseOptions, type PauseFlags, pauseThisHost, resumeThisHost } from '../local-pause.ts';
import { printableJson } from '../output/json.ts';
import { showProgress, withProgress } from '../output/progress.ts';
import { writeOutput } from '../output/streams.ts';

interface RunFlags {
  readonly logFormat?: LogFormat;
  readonly timer?: boolean;
}

function say(text: string): void {
  writeOutput(`${printable(text)}\n`);
}

async function join(joinString: string, flags: { name?: string; force?: boolean }): Promise<void> {
  const enrolment = await import('#agent/daemon/enrolment.ts');
  const { Client } = await import('#agent/daemon/client.ts');
  const { reportFacts } = await import('#agent/daemon/facts.ts');
  const identity = await enrolment.join(joinString === '-' ? String(await readInput('-', 1)) : joinString, flags);
  say(`Joined ${identity.url} as ${identity.host}.`);
  // The first run sends them if this cannot.
  await reportFacts(new Client(identity)).catch(() => {});
}

async function once({ logFormat, timer = false }: RunFlags): Promise<void> {
  const { insideRun, Worker } = await import('#agent/daemon/worker.ts');
  if (insideRun()) throw new TowlineError("A task of the agent's own run cannot start another run");
  // The worker loads its code while this process pulls.
  const worker = new Worker();
  try {
    (await import('#agent/daemon/log.ts')).chooseLogFormat(logFormat, 'text');
    process.exitCode = await (await import('#agent/daemon/once.ts')).once(worker, timer);
  } finally {
    worker.dismiss();
  }
}

async function start({ logFormat }: RunFlags): Promise<void> {
  (await import('#agent/daemon/thrift.ts')).beThrifty();
  (await import('#agent/daemon/log.ts')).chooseLogFormat(logFormat, 'json');
  await (await import('#agent/daemon/daemon.ts')).runDaemon();
}

async function status({ json }: { json?: boolean }): Promise<void> {
  const state = await (await import('#agent/daemon/status.ts')).localStatus();
  say(
    json
      ? printableJson(JSON.stringify(state, null, 2))
      : (await import('../output/agent-status.ts')).describeStatus(state),
  );
}

async function install({ timer = false }: RunFlags): Promise<void> {
  const installing = await import('#agent/daemon/install.ts');
  const unit = await withProgress('', async () => installing.install(timer, showProgress));
  say(`${unit} is enabled and started. See 'towline agent status' and 'journalctl -t towline-agent'.`);
}

async function uninstall(): Promise<void> {
  await (await import('#agent/daemon/install.ts')).uninstall();
  say("The agent and its state are gone. Run 'towline revoke HOST' on the server.");
}

async function checkIn(): Promise<void> {
  await (await import('#agent/daemon/once.ts')).checkIn();
}

async function guard(): Promise<void> {
  (await import('#agent/daemon/log.ts')).chooseLogFormat(undefined, 'text');
  (await import('#agent/daemon/upgrade.ts')).guardUpgrade();
}

const logFormat = (): Option => new Option('--log-format <format>', 'how to log').choices(['text', 'json', 'journal']);

const agent = new Command('agent')
  .description('Join a fleet and converge this host. TOWLINE_AGENT_DIR moves its state folder.')
  .addHelpText('after', '\nExample:\n  towline agent join towline1_...\n  towline agent install');

function subcommand(name: string, ...example: string[]): Command {
  return agent.command(name).addHelpText('after', `\nExample:\n  towline agent ${[name, ...example].join(' ')}`);
}

subcommand('join', 'towline1_...')
  .description('Enrol this host.')
  .argument('<string>', "from 'towline token HOST'; or - to read it from standard input")
  .option('--name <host>', "the inventory's name for this host, with a reusable string (default: its host name)")
  .option('--force', 'give up the name or server that this machine has now')
  .action(join);
subcommand('once')
  .description(
    'Pull, run and report. Exits with 0 if the host converged, 2 if the run failed, 3 if it waits or did not run.',
  )
  .option('--timer', 'behave as the timer does: keep to the schedule, the mode and retry delays, and take upgrades')
  .addOption(logFormat())
  .action(once);
subcommand('start', '--log-format text')
  .description('Run as a daemon, in the foreground.')
  .addOption(logFormat())
  .action(start);
subcommand('status', '--json').description("Show this host's own state.").option('--json', 'as JSON').action(status);
addPauseOptions(
  subcommand('pause', "--for 2h --reason 'replacing a disk'").description('Stop this host from running.'),
).action((flags: PauseFlags) => pauseThisHost(flags));
subcommand('resume').description('Lift a pause that was made on this host.').action(resumeThisHost);
subcommand('install', '--timer')
  .description('Have systemd run the agent, now and at boot.')
  .option('--timer', 'look for work every five minutes, with no resident process')
  .action(install);
subcommand('uninstall').description('Remove the agent and its state. What playbooks made stays.').action(uninstall);
agent.command('check-in', { hidden: true }).action(checkIn);
agent.command('guard', { hidden: true }).action(guard);

export default agent;
