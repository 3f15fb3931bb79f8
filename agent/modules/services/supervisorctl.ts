import { dirname } from 'node:path';
import type { Host } from '../../host/host.ts';
import type { Changes } from '../../module/change.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, path, str } from '../../module/params.ts';
import { program } from '../../module/run.ts';
import { option } from '../system/options.ts';

const params = {
  name: str('A program, a group with a final `:`, or `all`.', { required: true }),
  state: choice('What should be.', ['present', 'started', 'stopped', 'restarted', 'absent', 'signalled'], {
    required: true,
  }),
  signal: str('The signal to send.'),
  stop_before_removing: bool('Stop it before it is removed.', { default: false }),
  config: path("Supervisor's configuration file."),
  server_url: str('Where supervisord listens.'),
  username: str('The user to log in as.'),
  password: str("That user's password.", { secret: true }),
  supervisorctl_path: path('The supervisorctl program.'),
};
type ControlArgs = Args<typeof params>;

interface Process {
  readonly name: string;
  readonly isUp: boolean;
}

/** A password must not be among a program's arguments, so the login goes in a private configuration file. */
function client(args: ControlArgs, host: Host): string[] {
  const tool = args.supervisorctl_path ?? program(host, 'supervisorctl');
  const given = [...option('-s', args.server_url), ...option('-u', args.username)];
  if (args.password === undefined) return [tool, ...option('-c', args.config), ...given];
  const usual =
    args.config ?? ['/etc/supervisord.conf', '/etc/supervisor/supervisord.conf'].find((file) => host.exists(file));
  const own = ((usual && host.readText(usual)) ?? '').replaceAll('%(here)s', () => dirname(usual ?? ''));
  const login = `\n[supervisorctl]\npassword = ${args.password.replaceAll('%', '%%')}\n`;
  return [tool, '-c', host.stage(own + login), ...given];
}

async function processesOf(host: Host, tool: readonly string[], wanted: string): Promise<Process[]> {
  // It ends with an error whenever any program is down.
  const { stdout } = await host.query({ argv: [...tool, 'status'] });
  return [...stdout.matchAll(/^(\S+) +([A-Z]+)\b/gm)]
    .map(([, name = '', status]) => ({ name, isUp: status === 'RUNNING' || status === 'STARTING' }))
    .filter(({ name }) => (wanted.endsWith(':') ? name.startsWith(wanted) : wanted === name || wanted === 'all'));
}

export default defineModule({
  name: 'community.general.supervisorctl',
  summary: 'Start, stop, add or remove a program of Supervisor.',
  params,
  rules: { requiredIf: [['state', 'signalled', ['signal']]] },

  async *converge(args, host) {
    const { state } = args;
    const name = args.name.replace(/:$/, '');
    const tool = client(args, host);
    /** Its exit code does not tell whether it worked. */
    async function* order(words: string[], success = ''): Changes<boolean> {
      const { command } = yield { kind: 'run', argv: [...tool, ...words], incidental: !success };
      if (command && !(success ? command.stdout.includes(success) : command.rc === 0))
        fail(command.stdout + command.stderr, { name, state });
      return command !== undefined;
    }

    const isReal = state !== 'restarted' || (yield* order(['update']));
    const processes = await processesOf(host, tool, args.name);
    const up = processes.filter(({ isUp }) => isUp);
    if (state === 'present' || state === 'absent') {
      if (processes.length > 0 === (state === 'present')) return { name, state };
      if (state === 'absent' && args.stop_before_removing)
        for (const each of up) yield* order(['stop', each.name], `${each.name}: stopped`);
      yield* order(['reread']);
      yield* state === 'present'
        ? order(['add', name], `${name}: added process group`)
        : order(['remove', name], `${name}: removed process group`);
      return { name, state };
    }

    if (processes.length === 0 && !isReal) return { name, state, changed: true };
    if (processes.length === 0) fail('ERROR (no such process)', { name });
    const verb = { started: 'start', stopped: 'stop', restarted: 'restart', signalled: 'signal' }[state];
    const chosen = state === 'restarted' ? processes : state === 'started' ? processes.filter(({ isUp }) => !isUp) : up;
    const words = state === 'signalled' ? [verb, args.signal ?? ''] : [verb];
    for (const each of chosen)
      yield* order([...words, each.name], `${each.name}: ${state === 'restarted' ? 'started' : state}`);
    return { name, state, affected: chosen.length > 0 ? chosen.map((each) => each.name) : undefined };
  },
});
