import { str } from '#shared/python/repr.ts';
import type { Value } from '#shared/values/value.ts';
import type { Become } from '../module/invocation.ts';
import { Evaluation } from './evaluation.ts';
import type { Placement } from './stage.ts';
import type { Run } from './state.ts';

/** Where and as whom a task is meant to run. Variables outrank keywords, and keywords outrank settings. */
interface Identity extends Pick<Placement, 'delegate' | 'connection' | 'remoteUser'> {
  readonly become: Become | undefined;
}

const PASSWORD = ['ansible_become_password', 'ansible_become_pass', 'ansible_sudo_pass', 'ansible_su_pass'];

function passwordOf(evaluation: Evaluation): string | undefined {
  for (const name of PASSWORD) {
    const password = evaluation.variable(name);
    if (password !== undefined) return str(password);
  }
  return undefined;
}

export function readIdentity({ scopes, options }: Run, evaluation: Evaluation, host: string): Identity {
  const { config } = scopes;
  const delegate = evaluation.text('delegate_to') || undefined;
  const elsewhere = delegate !== undefined && delegate !== host;
  const target = elsewhere ? Evaluation.of(scopes, evaluation.level, delegate) : evaluation.discreet();
  const given = (key: string, variable: string): Value | undefined =>
    target.variable(variable) ?? evaluation.value(key);
  const text = (key: string, variable: string): string | undefined => evaluation.text(key, given(key, variable));
  const becomes = evaluation.flag('become', given('become', 'ansible_become'));
  return {
    delegate,
    connection: text('connection', 'ansible_connection') ?? 'ssh',
    remoteUser: text('remote_user', 'ansible_user'),
    become:
      (becomes ?? config.flag('DEFAULT_BECOME'))
        ? {
            user: text('become_user', 'ansible_become_user') || (config.text('DEFAULT_BECOME_USER') ?? 'root'),
            method: text('become_method', 'ansible_become_method') ?? config.text('DEFAULT_BECOME_METHOD') ?? 'sudo',
            flags: text('become_flags', 'ansible_become_flags'),
            // Root needs no password, and an agent is never sent one.
            password: process.getuid?.() === 0 ? undefined : (passwordOf(target) ?? options.becomePassword),
          }
        : undefined,
  };
}
