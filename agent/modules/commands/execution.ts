import { resolve } from 'node:path';
import { quote } from '#shared/python/shlex.ts';
import { strip } from '#shared/python/strings.ts';
import type { Command, CommandResult, Host } from '../../host/host.ts';
import type { Changes } from '../../module/change.ts';
import { glob } from '../../module/glob.ts';
import { Failure, fail, type Result } from '../../module/module.ts';
import { type Args, bool, path, str } from '../../module/params.ts';

export const guardParams = {
  chdir: path('The folder to run in.'),
  creates: path('Do not run if something matches this path or pattern.'),
  removes: path('Run only if something matches this path or pattern.'),
};

export const commandParams = {
  ...guardParams,
  stdin: str('Its standard input.'),
  stdin_add_newline: bool('End `stdin` with a newline.', { default: true }),
  strip_empty_ends: bool('Drop line ends from the end of its output.', { default: true }),
};

/** Which of `creates` and `removes` says that there is nothing to do. */
export function settledBy(
  host: Host,
  { chdir, creates, removes }: Args<typeof guardParams>,
): 'creates' | 'removes' | undefined {
  const folder = resolve(chdir ?? '.').replace(/[*?[]/g, '[$&]');
  const matches = (pattern: string): boolean =>
    glob(host, pattern.startsWith('/') ? pattern : `${folder}/${pattern}`).length > 0;
  if (creates && matches(creates)) return 'creates';
  return removes && !matches(removes) ? 'removes' : undefined;
}

export function outcomeOf(result: CommandResult): Result {
  return { changed: true, ...result, ...(result.rc !== 0 && { failed: true, msg: 'non-zero return code' }) };
}

/** As Python prints a `datetime`. */
function clockText(milliseconds: number): string {
  const local = new Date(milliseconds - new Date(milliseconds).getTimezoneOffset() * 60_000);
  return `${local.toISOString().slice(0, 23).replace('T', ' ')}000`;
}

function spanText(milliseconds: number): string {
  return `${Math.floor(milliseconds / 3_600_000)}${new Date(milliseconds).toISOString().slice(13, 23)}000`;
}

/** What `command` and `shell` share. `cmd` is the command as the result shows it. */
export async function* execute(
  host: Host,
  argv: Command['argv'],
  cmd: string | string[],
  args: Args<typeof commandParams>,
): Changes<Result> {
  const { chdir, creates, removes } = args;
  const idle = { changed: false, stdout: '', stderr: '', rc: 0, cmd, start: null, end: null, delta: null };
  if (chdir && !host.stat(chdir)?.isDirectory()) {
    fail(`Unable to change directory before execution: ${chdir} is not a directory`, { ...idle, rc: null });
  }
  const guard = settledBy(host, args);
  if (guard) {
    const [path, state] = guard === 'creates' ? [creates, 'exists'] : [removes, 'does not exist'];
    return { ...idle, stdout: `skipped, since ${path} ${state}`, msg: `Did not run command since '${path}' ${state}` };
  }
  const stdin = args.stdin ? args.stdin + (args.stdin_add_newline ? '\n' : '') : undefined;
  const start = Date.now();
  let command: CommandResult | undefined;
  try {
    ({ command } = yield { kind: 'run', argv, cwd: chdir || undefined, stdin });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    fail(error.message, { ...(error.result as Result), cmd: typeof cmd === 'string' ? cmd : cmd.map(quote).join(' ') });
  }
  if (!command) {
    const guarded = Boolean(creates || removes);
    return {
      ...idle,
      changed: guarded,
      skipped: !guarded || undefined,
      msg: 'Command would have run if not in check mode',
    };
  }
  const end = Date.now();
  const tidy = (text: string): string => (args.strip_empty_ends ? strip(text, '\r\n', 'right') : text);
  const times = { start: clockText(start), end: clockText(end), delta: spanText(end - start) };
  return {
    cmd,
    msg: '',
    ...times,
    ...outcomeOf({ rc: command.rc, stdout: tidy(command.stdout), stderr: tidy(command.stderr) }),
  };
}
