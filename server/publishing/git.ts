import { execFile } from 'node:child_process';
import { mkdir } from 'node:fs/promises';
import { TowlineError } from '#shared/source/error.ts';

const TIMEOUT_MS = 10 * 60_000;

/** A URL as it may be shown or logged. */
export function withoutCredentials(text: string): string {
  return text.replace(/(\bhttps?:\/\/)[^\s/]*@/gi, '$1');
}

export interface Remote {
  readonly url: string;
  /** Whether it may lie on this machine's own disk. */
  readonly local: boolean;
  readonly signal?: AbortSignal | undefined;
}

/** Git asks nothing, runs no hook, and knows only the transports that execute nothing of a project's choosing. */
function git({ url, local, signal }: Remote, args: readonly string[], cwd = '/'): Promise<string> {
  const env = {
    ...process.env,
    GIT_TERMINAL_PROMPT: '0',
    GIT_ALLOW_PROTOCOL: `https:http:ssh:git${local ? ':file' : ''}`,
  };
  return new Promise((resolve, reject) => {
    const options = { cwd, env, timeout: TIMEOUT_MS, signal };
    const child = execFile('git', ['-c', 'core.hooksPath=/dev/null', ...args], options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout.trim());
      const reason = error.code === 'ENOENT' ? 'git is not installed' : stderr.trim() || 'it did not finish';
      reject(new TowlineError(withoutCredentials(`${url} cannot be fetched: ${reason}`)));
    });
    child.stdin?.end();
  });
}

/** The commit that a branch, or with none the default branch, is at. */
export async function headOf(remote: Remote, branch: string | undefined): Promise<string> {
  const ref = branch === undefined ? 'HEAD' : `refs/heads/${branch}`;
  const listed = (await git(remote, ['ls-remote', '--', remote.url, ref]))
    .split('\n')
    .find((line) => line.endsWith(`\t${ref}`));
  if (!listed)
    throw new TowlineError(
      withoutCredentials(`${remote.url} has no ${branch === undefined ? 'commit' : `branch ${branch}`}`),
    );
  return listed.slice(0, listed.indexOf('\t'));
}

/** Puts a branch, tag or commit in a new folder, with its submodules, and gives the commit. */
export async function checkOut(remote: Remote, version: string, folder: string): Promise<string> {
  await mkdir(folder, { recursive: true });
  const run = (...args: string[]): Promise<string> => git(remote, args, folder);
  await run('init', '--quiet');
  await run('remote', 'add', '--', 'origin', remote.url);
  // A shortened commit can only be found in the whole history.
  const shortened = /^[0-9a-f]{7,39}$/.test(version);
  await run('fetch', '--quiet', ...(shortened ? ['--tags', 'origin'] : ['--depth=1', '--', 'origin', version]));
  await run('checkout', '--quiet', '--detach', shortened ? version : 'FETCH_HEAD');
  await run('submodule', 'update', '--quiet', '--init', '--recursive');
  return run('rev-parse', 'HEAD');
}
