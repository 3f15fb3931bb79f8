import { setTimeout } from 'node:timers/promises';
import { split } from '#shared/python/shlex.ts';
import type { CommandResult, Host } from '../../host/host.ts';
import type { Changes } from '../../module/change.ts';
import { defineModule, fail, type Result } from '../../module/module.ts';
import { type Args, bool, choice, int, str, strings } from '../../module/params.ts';
import { ask, program, run } from '../../module/run.ts';
import { initScript, startsIn } from './init-scripts.ts';

const params = {
  name: str('A script in `/etc/init.d`.', { required: true, aliases: ['service'] }),
  state: choice('`restarted` and `reloaded` act every time.', ['reloaded', 'restarted', 'started', 'stopped']),
  enabled: bool('Whether it starts at boot.'),
  runlevels: strings("The runlevels that `enabled` is about, in place of the script's own."),
  pattern: str('Text in the output of `ps` that shows that it is running, for a script with no `status`.'),
  arguments: str('More arguments for the script.', { aliases: ['args'] }),
  sleep: int('Seconds between stopping and starting.', { default: 1 }),
  daemonize: bool('Run the script in a session of its own, with no input or output.', { default: false }),
};

type SysvArgs = Args<typeof params>;

async function isRunning(host: Host, { name, pattern }: SysvArgs): Promise<boolean> {
  if (pattern) return (await ask(host, [program(host, 'ps'), 'auxww'])).includes(pattern);
  const { rc, stdout } = await host.query({ argv: [initScript(name), 'status'] });
  if (rc !== 0) return false;
  // Some scripts end with 0 whatever they find, so a one-line answer is read too.
  const answer = stdout.trim().toLowerCase().replaceAll(name.toLowerCase(), '');
  return answer.includes('\n') || !/stop|is dead|dead but|not running|inactive|could not access pid file/.test(answer);
}

function report(changed: boolean, done?: CommandResult): Result {
  return { changed, rc: done?.rc ?? null, stdout: done?.stdout ?? null, stderr: done?.stderr ?? null };
}

async function* setEnabled(host: Host, { name, enabled, runlevels }: SysvArgs): Changes<Result> {
  const right =
    runlevels?.every((level) => startsIn(host, name, [level]) === enabled) ?? startsIn(host, name) === enabled;
  if (right) return report(false);
  const updateRc = host.which('update-rc.d');
  if (!updateRc) {
    const levels = runlevels ? ['--level', runlevels.join('')] : [];
    return report(true, yield* run([program(host, 'chkconfig'), ...levels, name, enabled ? 'on' : 'off']));
  }
  // `enable` only turns existing links round, and `defaults` only makes missing ones.
  if (enabled) yield* run([updateRc, name, 'defaults']);
  return report(true, yield* run([updateRc, name, enabled ? 'enable' : 'disable', ...(runlevels ?? [])]));
}

async function* setState(host: Host, args: SysvArgs): Changes<Result> {
  const detach = args.daemonize ? ['setsid', '--wait', 'sh', '-c', 'exec "$@" </dev/null >/dev/null 2>&1', 'sh'] : [];
  const call = (verb: string): Changes<CommandResult | undefined> =>
    run([...detach, initScript(args.name), verb, ...split(args.arguments ?? '')]);
  const running = await isRunning(host, args);
  if (args.state === 'stopped') return running ? report(true, yield* call('stop')) : report(false);
  if (!running) return report(true, yield* call('start'));
  if (args.state === 'started') return report(false);
  if (args.state === 'reloaded') return report(true, yield* call('reload'));
  if (yield* call('stop')) await setTimeout(args.sleep * 1000);
  return report(true, yield* call('start'));
}

export default defineModule({
  name: 'ansible.builtin.sysvinit',
  summary: 'Start, stop and enable services through their SysV scripts.',
  params,
  rules: { oneOf: [['state', 'enabled']] },

  async *converge(args, host) {
    const { name, state } = args;
    if (!host.exists(initScript(name))) fail(`Could not find the requested service ${name}: `);
    const enabled = args.enabled === undefined ? report(false) : yield* setEnabled(host, args);
    return {
      name,
      status: {
        enabled: { ...enabled, runlevels: args.runlevels },
        ...(state && { [state]: yield* setState(host, args) }),
      },
    };
  },
});
