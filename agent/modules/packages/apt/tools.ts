import { setTimeout } from 'node:timers/promises';
import type { Command, CommandResult, Host } from '../../../host/host.ts';
import type { AnyChange, Changes } from '../../../module/change.ts';
import { fail, type Result } from '../../../module/module.ts';
import { program } from '../../../module/run.ts';

export const UNATTENDED = {
  DEBIAN_FRONTEND: 'noninteractive',
  DEBIAN_PRIORITY: 'critical',
  LANG: 'C.UTF-8',
  LC_ALL: 'C.UTF-8',
  LANGUAGE: 'C.UTF-8',
};

interface Manner {
  readonly lock_timeout: number;
  readonly policy_rc_d?: number | undefined;
}

const LOCKED = /^E: Could not get lock|^dpkg: error: .*(was locked|is locked) by another process/m;

/**
 * One shell owns the temporary policy, so that it is taken away even if Towline is killed meanwhile. One that a power
 * cut left behind is known by its second line, and is never saved as the host's own.
 */
const WITH_POLICY = `
policy=/usr/sbin/policy-rc.d saved=/usr/sbin/policy-rc.d.towline mark='# Temporary, from policy_rc_d.'
if grep -qsxF "$mark" $policy; then rm $policy; fi
if [ -e $policy ] || [ -L $policy ]; then mv $policy $saved || exit; fi
trap 'rm -f $policy; if [ -e $saved ] || [ -L $saved ]; then mv $saved $policy; fi' EXIT
trap 'exit 1' HUP INT TERM
printf '#!/bin/sh\\n%s\\nexit %s\\n' "$mark" "$0" >$policy && chmod 755 $policy && "$@"`;

/** Runs apt or dpkg, again and again while another program holds their lock. Gives nothing in check mode. */
export async function* whenUnlocked(
  argv: readonly string[],
  manner: Manner,
  options: AnyChange & Pick<Command, 'stdin'> = {},
): Changes<CommandResult | undefined> {
  const deadline = Date.now() + manner.lock_timeout * 1000;
  const policy = manner.policy_rc_d === undefined ? [] : ['/bin/sh', '-c', WITH_POLICY, String(manner.policy_rc_d)];
  const run: Command = { argv: [...policy, ...argv], env: UNATTENDED };
  for (let extra = options; ; extra = { ...options, diff: false }) {
    const { command } = yield { kind: 'run', ...run, ...extra };
    if (!command || command.rc === 0 || !LOCKED.test(command.stderr)) return command;
    if (Date.now() >= deadline) fail(`Failed to lock apt for exclusive operation: ${command.stderr}`, { ...command });
    await setTimeout(1000);
  }
}

export function outputOf(argv: readonly string[], { rc, stdout, stderr }: CommandResult): Result {
  if (rc !== 0) fail(`'${argv.join(' ')}' failed: ${stderr}`, { rc, stdout, stderr });
  return { stdout, stderr };
}

/** apt's account of what it is about to do. */
function planIn(output: string): string {
  const plan = /^(?:Reading state information.*\n)([\s\S]*?^\d+ upgraded.*)/m.exec(output);
  return plan?.[1] ?? /^[\s\S]*?^\d+ upgraded.*/m.exec(output)?.[0] ?? output;
}

function isDpkgBusy(host: Host): boolean {
  const inode = host.stat('/var/lib/dpkg/lock-frontend')?.ino;
  return host.readText('/proc/locks')?.includes(`:${inode} `) ?? false;
}

/** Asks apt-get what it would do, and has it done only if that is something. */
export async function* aptGet(host: Host, words: readonly string[], manner: Manner): Changes<Result> {
  const aptGetPath = program(host, 'apt-get');
  const argv = [aptGetPath, '-y', ...words];
  const simulate = (): Promise<CommandResult> =>
    host.query({ argv: [aptGetPath, '--simulate', '-y', ...words], env: UNATTENDED });
  const deadline = Date.now() + manner.lock_timeout * 1000;
  let simulation = await simulate();
  // A simulation takes no lock, and halfway through another program's upgrade the dependencies look broken.
  while (simulation.rc !== 0 && isDpkgBusy(host) && Date.now() < deadline) {
    await setTimeout(1000);
    simulation = await simulate();
  }
  const foreseen = outputOf(argv, simulation);
  if (!/^(Inst|Conf|Remv|Purg|Del) /m.test(simulation.stdout)) return foreseen;
  const done = yield* whenUnlocked(argv, manner, { diff: { prepared: planIn(simulation.stdout) } });
  return done ? outputOf(argv, done) : foreseen;
}
