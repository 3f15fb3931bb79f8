import type { Command } from 'commander';
import { diskSources } from '#agent/project/disk-sources.ts';
import { TowlineError } from '#shared/source/error.ts';
import { explainError } from '#shared/source/explanation.ts';
import { printable } from '#shared/text/printable.ts';

/** Node's errors from the system carry a message that a user can act on. */
function isSystemError(error: unknown): error is Error {
  return error instanceof Error && 'syscall' in error;
}

/** Parses the arguments and runs one command. A command's action sets `process.exitCode` or throws a TowlineError. */
export async function execute(command: Command): Promise<void> {
  try {
    await command.name(`towline ${command.name()}`).parseAsync(process.argv.slice(3), { from: 'user' });
  } catch (error) {
    if (!(error instanceof TowlineError) && !isSystemError(error)) throw error;
    const known = error instanceof TowlineError ? error : new TowlineError(error.message);
    process.stderr.write(`[ERROR]: ${printable(explainError(known, diskSources(process.cwd())))}\n`);
    process.exitCode = known.exitCode;
  }
}
