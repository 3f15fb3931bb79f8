import { execFile } from 'node:child_process';
import { uptime } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { fixedEnvironment } from './environment.ts';
import { storedHistory, updateHistory } from './history.ts';
import { log } from './log.ts';
import { bootId } from './processes.ts';

/** Lets the task ask again in a later run. */
function callOff(why: string): string {
  updateHistory((history) => {
    history.reboot = undefined;
    history.rebooted = history.rebooted && { ...history.rebooted, tasks: history.rebooted.tasks.slice(0, -1) };
  });
  return `The host could not be rebooted: ${why}`;
}

/** Orders the reboot that a run has asked for, if one has. Tells why, if that has come to nothing. */
export async function carryOutReboot(beforehand: () => Promise<void>): Promise<string | undefined> {
  const { reboot } = storedHistory.read() ?? {};
  if (reboot?.boot !== bootId()) return undefined;
  const { command, delaySeconds, timeoutSeconds, orderedAt } = reboot;
  if (orderedAt !== undefined) {
    return uptime() > orderedAt + timeoutSeconds ? callOff(`it is still up after ${timeoutSeconds} s`) : undefined;
  }
  await beforehand();
  await sleep(delaySeconds * 1000);
  log.info('Rebooting, as the playbook asks');
  updateHistory((history) => {
    history.reboot = { ...reboot, orderedAt: uptime() };
  });
  try {
    await promisify(execFile)('/bin/sh', ['-c', command], { env: fixedEnvironment(), timeout: timeoutSeconds * 1000 });
    return undefined;
  } catch (error) {
    const { signal, stderr } = error as { signal?: string | null; stderr?: string };
    // The shutdown may end the very command that began it.
    return signal ? undefined : callOff(stderr?.trim() || 'its command failed');
  }
}
