import type { Command, CommandResult, Host } from '../host/host.ts';
import type { AnyChange, Changes } from './change.ts';
import { fail } from './module.ts';

/** The program's path. Fails if it is not installed. */
export function program(host: Host, name: string): string {
  return host.which(name) ?? fail(`Failed to find required executable "${name}" on PATH or in the sbin folders`);
}

function succeeded({ argv }: Command, result: CommandResult): CommandResult {
  if (result.rc === 0) return result;
  const said = result.stderr.trim() || result.stdout.trim();
  return fail(`'${argv.join(' ')}' ended with code ${result.rc}${said && `: ${said}`}`, { ...result });
}

/** Runs a command that changes the host, and fails unless it succeeds. Gives nothing in check mode. */
export async function* run(
  argv: readonly string[],
  options: Omit<Command, 'argv'> & AnyChange = {},
): Changes<CommandResult | undefined> {
  const { command } = yield { kind: 'run', argv, ...options };
  return command && succeeded({ argv }, command);
}

/** The output of a command that changes nothing. Fails unless it succeeds. */
export async function ask(host: Host, argv: readonly string[], options: Omit<Command, 'argv'> = {}): Promise<string> {
  return succeeded({ argv }, await host.query({ argv, ...options })).stdout;
}
