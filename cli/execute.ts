import type { Command } from 'commander';
import { diskSources } from '#agent/project/disk-sources.ts';
import { asTowlineError, TowlineError } from '#shared/source/error.ts';
import { explainError } from '#shared/source/explanation.ts';
import { printable } from '#shared/text/printable.ts';
import { useStreams, writeNotice } from './output/streams.ts';

/** Parses the arguments and runs one command. A command's action sets `process.exitCode` or throws a TowlineError. */
export async function execute(command: Command): Promise<void> {
  try {
    await useStreams(command).name(`towline ${command.name()}`).parseAsync(process.argv.slice(3), { from: 'user' });
  } catch (error) {
    const adrift = (error as NodeJS.ErrnoException | undefined)?.syscall === 'uv_cwd';
    const known = adrift ? new TowlineError('The current folder no longer exists') : asTowlineError(error);
    writeNotice(`[ERROR]: ${printable(explainError(known, diskSources(known.at ? process.cwd() : '/')))}\n`);
    process.exitCode = known.exitCode;
  }
}
