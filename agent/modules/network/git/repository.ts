import { resolve } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { quote } from '#shared/python/shlex.ts';
import type { Command, CommandResult, Host } from '../../../host/host.ts';
import type { AnyChange, Changes } from '../../../module/change.ts';
import { flags } from '../../../module/flags.ts';
import { fail } from '../../../module/module.ts';
import { ask, program, run } from '../../../module/run.ts';
import type { GitArgs } from './params.ts';

const LOGIN = /^(https?:\/\/)([^/:]*)(?::([^/]*))?@([^/@]*)/;
const HELPER = '!f() { printf "username=%s\\npassword=%s\\n" "$TOWLINE_GIT_USER" "$TOWLINE_GIT_PASSWORD"; }; f';

export function withoutLogin(url: string): string {
  return url.replace(LOGIN, '$1$4');
}

function sshCommand(host: Host, args: GitArgs): Record<string, string> {
  const options = flags({
    '-o StrictHostKeyChecking=no': args.accept_hostkey,
    '-o StrictHostKeyChecking=accept-new': args.accept_newhostkey,
    [`-i ${quote(args.key_file ?? '')} -o IdentitiesOnly=yes`]: args.key_file,
  });
  const ssh = host.env.GIT_SSH_COMMAND ?? (host.env.GIT_SSH ? quote(host.env.GIT_SSH) : 'ssh');
  return { GIT_SSH_COMMAND: [ssh, args.ssh_opts ?? '', ...options, '-o BatchMode=yes'].join(' ') };
}

function umaskOf({ umask }: GitArgs): number | undefined {
  if (umask === undefined) return undefined;
  if (typeof umask !== 'string' || !/^[0-7]+$/.test(umask)) fail('umask must be defined as a quoted octal integer');
  return Number.parseInt(umask, 8);
}

/** git, as one task uses it on one clone. */
export class Repository {
  private readonly host: Host;
  readonly folder: string;
  /** With no login in it: git would hand that on in its children's arguments, and store it. */
  readonly url: string;
  private readonly git: readonly string[];
  private readonly setting: Omit<Command, 'argv'>;

  constructor(host: Host, args: GitArgs, folder: string) {
    this.host = host;
    this.folder = folder;
    const [, scheme, user = '', password = '', server] = LOGIN.exec(args.repo) ?? [];
    // A plain path would make git ignore `depth`.
    const local = /^(\/|~|\.\.?\/)/.test(args.repo)
      ? `file://${resolve(args.repo.replace(/^~(?=\/)/, host.env.HOME ?? '~'))}`
      : undefined;
    this.url = local ?? withoutLogin(args.repo);
    const helper = server ? ['-c', 'credential.helper=', '-c', `credential.${scheme}${server}.helper=${HELPER}`] : [];
    this.git = [program(host, args.executable ?? 'git'), ...helper];
    const login = server
      ? { TOWLINE_GIT_USER: percentDecoded(user), TOWLINE_GIT_PASSWORD: percentDecoded(password) }
      : undefined;
    this.setting = {
      umask: umaskOf(args),
      env: {
        LC_ALL: 'C.UTF-8',
        GIT_TERMINAL_PROMPT: '0',
        GIT_OPTIONAL_LOCKS: '0',
        ...sshCommand(host, args),
        ...login,
      },
    };
  }

  private argv(words: readonly string[]): string[] {
    const outside = words[0] === 'clone' || (words[0] === 'ls-remote' && !this.host.exists(this.folder));
    return [...this.git, ...(outside ? [] : ['-C', this.folder]), ...words];
  }

  query(words: readonly string[], output?: string): Promise<CommandResult> {
    return this.host.query({ argv: this.argv(words), ...this.setting, output });
  }

  ask(...words: string[]): Promise<string> {
    return ask(this.host, this.argv(words), this.setting);
  }

  /** Tells whether it was really done. */
  async *run(words: readonly string[], options: AnyChange = {}): Changes<boolean> {
    return (yield* run(this.argv(words), { ...this.setting, ...options })) !== undefined;
  }

  /** The commit that a name stands for in the clone, if it has it. */
  async commit(name: string): Promise<string | undefined> {
    return (await this.query(['rev-parse', '--quiet', '--verify', `${name}^{commit}`])).stdout.trim() || undefined;
  }
}
