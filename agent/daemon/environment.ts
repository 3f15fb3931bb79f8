import { execFile } from 'node:child_process';
import { homedir, userInfo } from 'node:os';
import { promisify } from 'node:util';
import { processCommand } from '#shared/program.ts';
import { agentFolder } from './folder.ts';

/** Where this user's files and session are. Nothing else of the agent's own environment reaches a child. */
const PASSED_ON = ['XDG_STATE_HOME', 'XDG_CACHE_HOME', 'XDG_RUNTIME_DIR'];

function picked(wanted: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => wanted(name))) as Record<string, string>;
}

/** What every run sees, however the agent was started. */
export function fixedEnvironment(): Record<string, string> {
  const { username, homedir: home, shell, uid } = userInfo();
  return {
    PATH: '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
    LANG: 'C.UTF-8',
    HOME: uid === 0 ? home : homedir(),
    USER: username,
    LOGNAME: username,
    SHELL: shell ?? '/bin/sh',
    ...picked((name) => PASSED_ON.includes(name)),
    // It may have been given as a relative path, and children start in another folder.
    ...(process.env.TOWLINE_AGENT_DIR ? { TOWLINE_AGENT_DIR: agentFolder() } : {}),
  };
}

/** What a process needs to reach the server as the agent does. */
export function proxyVariables(): Record<string, string> {
  return picked((name) => /^((https?|no)_proxy|NODE_EXTRA_CA_CERTS)$/i.test(name));
}

/** Gives the JSON that a process of ours prints. What it loads does not stay in the resident agent's memory. */
export async function askProcess(name: string, args: readonly string[] = []): Promise<unknown> {
  const [program, ...launch] = processCommand(name);
  const options = {
    env: fixedEnvironment(),
    cwd: '/',
    timeout: 120_000,
    killSignal: 'SIGKILL',
    maxBuffer: 64 * 2 ** 20,
  } as const;
  return JSON.parse((await promisify(execFile)(program, [...launch, ...args], options)).stdout);
}
