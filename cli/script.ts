import { spawnSync } from 'node:child_process';
import { TowlineError } from '#shared/source/error.ts';

const MAX_OUTPUT = 256 * 1024 * 1024;

/** What one of the user's programs prints. It keeps the terminal, since it may ask for a passphrase. */
export function runScript(path: string, args: readonly string[], what: string): Buffer {
  const { error, status, signal, stdout } = spawnSync(path, args, {
    stdio: ['inherit', 'pipe', 'inherit'],
    maxBuffer: MAX_OUTPUT,
  });
  if (error) throw new TowlineError(`the ${what} ${path} could not run: ${error.message}`);
  if (status !== 0) throw new TowlineError(`the ${what} ${path} ended with ${signal ?? `status ${status}`}`);
  return stdout;
}
