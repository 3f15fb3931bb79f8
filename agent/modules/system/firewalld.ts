import type { Host } from '../../host/host.ts';
import type { Changes } from '../../module/change.ts';
import { defineModule, fail } from '../../module/module.ts';
import { type Args, bool, choice, int, listOf, record, str } from '../../module/params.ts';
import { ask, program, run } from '../../module/run.ts';

const params = {
  state: choice('`present` and `absent` are for a zone or its target.', ['enabled', 'disabled', 'present', 'absent'], {
    required: true,
  }),
  zone: str('The zone. By default the default one.'),
  permanent: bool('Change the stored configuration.', { default: false }),
  immediate: bool('With `permanent`, change the running firewall too.', { default: false }),
  offline: bool('Ignore `immediate` while firewalld is stopped.', { default: false }),
  timeout: int('Seconds until the running firewall drops the setting.', { default: 0 }),
  service: str('A service, such as `http`.'),
  port: str('A port or a range with its protocol, such as `8080/tcp`.'),
  protocol: str('A protocol, such as `ospf`.'),
  rich_rule: str('A rule in the rich language.'),
  source: str('An address or network that belongs to the zone.'),
  interface: str('An interface that belongs to the zone.'),
  icmp_block: str('An ICMP type to block.'),
  port_forward: listOf(
    record('One port to forward.', {
      port: str('The port.', { required: true }),
      proto: str('Its protocol.', { required: true }),
      toport: str('The port to forward to.', { required: true }),
      toaddr: str('The address to forward to.', { default: '' }),
    }),
  ),
  icmp_block_inversion: bool('Allow only the blocked ICMP types.'),
  forward: bool('Forward within the zone.'),
  masquerade: bool('Masquerade.'),
  target: choice('What happens to packets that nothing matches.', ['default', 'ACCEPT', 'DROP', '%%REJECT%%']),
};
type FirewallArgs = Args<typeof params>;

const VALUES = ['service', 'port', 'protocol', 'rich_rule', 'source', 'interface', 'icmp_block'] as const;
const SWITCHES = ['icmp_block_inversion', 'forward', 'masquerade'] as const;
const NOT_RUNNING = 252;

/** What follows `--query-`, `--add-` or `--remove-`, and whether it should be there. */
function settingOf(args: FirewallArgs): readonly [setting: string, wanted: boolean] | undefined {
  const enabled = args.state === 'enabled';
  const dashed = (name: string): string => name.replaceAll('_', '-');
  const valued = VALUES.find((name) => args[name] !== undefined);
  if (valued) return [`${dashed(valued)}=${args[valued]}`, enabled];
  const switched = SWITCHES.find((name) => args[name] !== undefined);
  if (switched) return [dashed(switched), args[switched] === enabled];
  const [forwarded, another] = args.port_forward ?? [];
  if (another) fail('port_forward takes one port at a time');
  if (!forwarded) return undefined;
  const { port, proto, toport, toaddr } = forwarded;
  return [`forward-port=port=${port}:proto=${proto}:toport=${toport}${toaddr && `:toaddr=${toaddr}`}`, enabled];
}

async function* ensureSetting(host: Host, tool: string[], setting: string, wanted: boolean, timeout: number): Changes {
  const { stdout, stderr } = await host.query({ argv: [...tool, `--query-${setting}`] });
  if (!/^(yes|no)$/m.test(stdout)) fail(stderr.trim() || stdout.trim());
  if (/^yes$/m.test(stdout) === wanted) return;
  if (!wanted) {
    // To firewall-offline-cmd, the usual spelling is an option of lokkit's, which takes no zone.
    const isLokkits = tool[0]?.endsWith('offline-cmd');
    yield* run([...tool, `--remove-${isLokkits ? setting.replace(/^service=/, 'service-from-zone=') : setting}`]);
  } else if (setting.startsWith('interface=')) yield* run([...tool, `--change-${setting}`]);
  else
    yield* run([
      ...tool,
      `--add-${setting}`,
      ...(timeout && !setting.startsWith('source=') ? [`--timeout=${timeout}`] : []),
    ]);
}

async function* ensureZone(host: Host, stored: string[], { zone, target, state }: FirewallArgs): Changes {
  const wanted = state === 'present' || state === 'enabled';
  const name = zone ?? (await ask(host, [...stored.slice(0, 1), '--get-default-zone'])).trim();
  if (target) {
    const tool = [...stored, `--zone=${name}`];
    const next = wanted ? target : 'default';
    const bare = (text: string): string => text.trim().replaceAll('%', '');
    if (bare(await ask(host, [...tool, '--get-target'])) !== bare(next)) yield* run([...tool, `--set-target=${next}`]);
  } else if ((await ask(host, [...stored, '--get-zones'])).split(/\s+/).includes(name) !== wanted) {
    yield* run([...stored, `--${wanted ? 'new' : 'delete'}-zone=${name}`]);
  }
}

export default defineModule({
  name: 'ansible.posix.firewalld',
  summary: 'Change one setting of a firewalld zone, or make or delete a zone.',
  params,
  rules: {
    exclusive: [[...VALUES, ...SWITCHES, 'port_forward', 'target']],
    requiredBy: [
      ['interface', ['zone']],
      ['target', ['zone']],
    ],
  },

  async *converge(args, host) {
    const live = program(host, 'firewall-cmd');
    const isRunning = (await host.query({ argv: [live, '--state'] })).rc !== NOT_RUNNING;
    if (args.offline && !args.permanent) fail('offline needs permanent: true');
    const immediate = (args.immediate || !args.permanent) && (isRunning || !args.offline);
    if (immediate && !isRunning) fail('firewall is not currently running, so only permanent changes can be made');
    const stored = isRunning ? [live, '--permanent'] : [program(host, 'firewall-offline-cmd')];

    const [setting, wanted = false] = settingOf(args) ?? [];
    if (setting === undefined) {
      if (immediate) fail('a zone or its target can only be changed with permanent: true and without immediate');
      if (args.target || args.state === 'present' || args.state === 'absent') yield* ensureZone(host, stored, args);
      return;
    }
    if (args.state === 'present' || args.state === 'absent')
      fail(`state: ${args.state} is for zones. Use enabled or disabled`);
    const zone = args.zone ? [`--zone=${args.zone}`] : [];
    if (args.permanent) yield* ensureSetting(host, [...stored, ...zone], setting, wanted, 0);
    if (immediate) yield* ensureSetting(host, [live, ...zone], setting, wanted, args.timeout);
  },
});
