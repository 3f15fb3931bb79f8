import { userInfo } from 'node:os';
import type { Command } from 'commander';
import { TowlineError } from '#shared/source/error.ts';
import { parseDuration } from '#shared/text/duration.ts';
import { printable } from '#shared/text/printable.ts';
import { writeNotice, writeOutput } from './output/streams.ts';

export interface PauseFlags {
  readonly reason?: string;
  readonly for?: string;
}

export function addPauseOptions(command: Command): Command {
  return command
    .option('--reason <text>', 'why, for whoever finds the host paused')
    .option('--for <duration>', 'how long, such as 30m, 2h or 1d (default: until resumed)');
}

function finish(done: string, untold: string | undefined): void {
  writeOutput(`${printable(done)}\n`);
  if (untold) writeNotice(`[WARNING]: ${printable(untold)}. The agent will tell the server later.\n`);
}

export async function pauseThisHost({ reason = '', for: duration }: PauseFlags): Promise<void> {
  const seconds = duration === undefined ? undefined : parseDuration(duration);
  if (duration !== undefined && !seconds)
    throw new TowlineError(`'${duration}' is not a duration such as 30m, 2h or 1d`);
  if (reason.length > 1000) throw new TowlineError('A reason may have 1000 characters at most');
  const { describePause, pauseHere } = await import('#agent/daemon/pause.ts');
  const pause = {
    by: process.env.SUDO_USER ?? userInfo().username,
    reason,
    until: seconds ? Date.now() + seconds * 1000 : null,
  };
  finish(describePause(pause), await pauseHere(pause));
}

export async function resumeThisHost(): Promise<void> {
  const { describePause, pauseHere } = await import('#agent/daemon/pause.ts');
  const untold = await pauseHere(null);
  const central = (await import('#agent/daemon/job.ts')).storedManifest.read()?.pause;
  finish(
    central ? `This host is still paused on the server. ${describePause(central)}` : 'This host is not paused.',
    untold,
  );
}
