import type { Become } from '../module/invocation.ts';
import { Evaluation } from './evaluation.ts';
import type { Placement } from './stage.ts';
import type { Run } from './state.ts';

/** Where and as whom a task is meant to run. Variables outrank keywords, and keywords outrank settings. */
interface Identity extends Pick<Placement, 'delegate' | 'connection' | 'remoteUser'> {
  readonly become: Become | undefined;
}

const PASSWORD = ['ansible_become_password', 'ansible_become_pass', 'ansible_sudo_pass', 'ansible_su_pass'];

export function readIdentity({ scopes, options }: Run, evaluation: Evaluation, host: string): Identity {
  const { config } = scopes;
  const delegate = evaluation.text('delegate_to') || undefined;
  const elsewhere = delegate !== undefined && delegate !== host;
  const target = elsewhere ? Evaluation.of(scopes, evaluation.level, delegate) : evaluation.discreet();
  const text = (key: string, ...variables: string[]): string | undefined =>
    evaluation.text(key, target.variable(...variables) ?? evaluation.value(key));
  const becomes = evaluation.flag('become', target.variable('ansible_become') ?? evaluation.value('become'));
  return {
    delegate,
    connection: text('connection', 'ansible_connection') ?? 'ssh',
    remoteUser: text('remote_user', 'ansible_user', 'ansible_ssh_user'),
    become:
      (becomes ?? config.flag('DEFAULT_BECOME'))
        ? {
            user: text('become_user', 'ansible_become_user') || (config.text('DEFAULT_BECOME_USER') ?? 'root'),
            method: text('become_method', 'ansible_become_method') ?? config.text('DEFAULT_BECOME_METHOD') ?? 'sudo',
            flags: text('become_flags', 'ansible_become_flags'),
            // Root needs no password, and an agent is never sent one.
            password: process.getuid?.() === 0 ? undefined : (text('', ...PASSWORD) ?? options.becomePassword),
          }
        : undefined,
  };
}
