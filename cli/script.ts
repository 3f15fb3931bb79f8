import { spawnSync } from 'node:child_process';
import { MAX_OUTPUT, reasonOf } from '#agent/project/program-output.ts';
import { TowlineError } from '#shared/source/error.ts';

/** What one of the user's programs prints. It keeps the terminal, since it may ask for a passphrase. */
export function runScript(path: string, args: readonly string[], what: string): Buffer {
  const { error, status, signal, stdout } = spawnSync(path, args, {
    stdio: ['inherit', 'pipe', 'inherit'],
    maxBuffer: MAX_OUTPUT,
  });
  if (error) throw new TowlineError(`the ${what} ${path} could not run: ${reasonOf(error)}`);
  if (status !== 0) throw new TowlineError(`the ${what} ${path} ended with ${signal ?? `status ${status}`}`);
  return stdout;
}
