import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { describeRollout } from '#server/queries/wording.ts';
import type { HostSummary, RolloutView, Watched } from '#server/routes/shapes.ts';
import { counted } from '#shared/text/counted.ts';
import { showProgress, withProgress } from '../output/progress.ts';
import type { Connection } from './connection.ts';
import { STATUS_COLOURS, terminal } from './tables.ts';

/** As ansible-playbook's when a host fails. */
export const UNWELL = 2;

const POLL_MS = 150;

export interface WaitFlags {
  readonly wait?: boolean;
}

export function addWaitOptions(command: Command): Command {
  return command
    .option('--wait', 'follow the runs to their end (the default on a terminal)')
    .option('--no-wait', 'return at once');
}

export function waits({ wait }: WaitFlags): boolean {
  return wait ?? process.stdout.isTTY === true;
}

/** Asks until the answer is true, and more seldom when the server is slow. */
export function until(finished: () => Promise<boolean>): Promise<void> {
  return withProgress('', async () => {
    for (let started = Date.now(); !(await finished()); started = Date.now())
      await sleep(Math.max(POLL_MS, 4 * (Date.now() - started)));
  });
}

function printRecap({ host, status, recap, failure, waiting_for, last_run }: HostSummary): void {
  const counts = Object.entries(recap ?? {}).map(([name, count]) => `${name}=${count}`.padEnd(name.length + 4));
  terminal.line(`${host.padEnd(20)} ${status.padEnd(9)} : ${counts.join(' ').trimEnd()}`, STATUS_COLOURS[status]);
  if (failure)
    terminal.line(
      `    ${failure.task ?? 'The run'}: ${failure.message}\n    'towline runs --id ${last_run?.id}' tells more.`,
      'red',
    );
  if (waiting_for.length > 0) terminal.line(`    It waits for ${waiting_for.join(', ')}.`);
}

/** Prints each run's recap once. */
class Recaps {
  private readonly server: Connection;
  private readonly path: string;
  private since = 0;
  failed = false;

  constructor(server: Connection, path: string) {
    this.server = server;
    this.path = path;
  }

  async update(heading: (watched: Watched) => string): Promise<Watched> {
    const watched = await this.server.get<Watched>(this.path, { since: this.since });
    showProgress('');
    for (const host of watched.finished) {
      printRecap(host);
      this.since = Math.max(this.since, host.last_run?.id ?? 0);
      this.failed ||= host.failure !== null;
    }
    showProgress(
      [heading(watched), ...watched.running.map(({ host, running }) => `${host}: ${running?.task}`)].join(' | '),
    );
    return watched;
  }
}

export async function watchConverge(server: Connection, id: string, asked: number): Promise<void> {
  const recaps = new Recaps(server, `/converges/${id}`);
  await until(
    async () => (await recaps.update(({ expected }) => `Waiting for ${counted(expected, 'host')}`)).expected === 0,
  );
  const lost = asked - (await server.get<Watched>(`/converges/${id}`)).finished.length;
  if (lost > 0)
    terminal.line(`${counted(lost, 'host')} did not answer: paused, silent, or asked again by someone else.`, 'red');
  if (recaps.failed || lost > 0) process.exitCode = UNWELL;
}

/** Follows a roll-out until it ends, halts, or has only hosts left that are paused or silent. */
export async function watchRollout(server: Connection, started: RolloutView): Promise<void> {
  const recaps = new Recaps(server, `/rollouts/${started.id}/hosts`);
  let rollout = started;
  await until(async () => {
    rollout = await server.get<RolloutView>(`/rollouts/${started.id}`);
    await recaps.update(() => describeRollout(rollout));
    return rollout.state !== 'rolling' || rollout.hosts.pending + rollout.hosts.running === 0;
  });
  terminal.line(`${describeRollout(rollout)}.`, STATUS_COLOURS[rollout.state]);
  if (rollout.state === 'halted')
    terminal.line("The other hosts keep what they have. Publish a fix, or run 'towline rollback'.");
  if (rollout.state !== 'complete' || recaps.failed) process.exitCode = UNWELL;
}
