import type { Host } from '../../host/host.ts';
import type { Changes } from '../../module/change.ts';
import { defineModule, fail } from '../../module/module.ts';
import { ask, program, run } from '../../module/run.ts';
import {
  isSettled,
  RULE_FILES,
  ruleCommand,
  storedTuples,
  tuplesIn,
  type UfwArgs,
  ufwParams,
} from './firewall/ufw-rule.ts';

const CONF = '/etc/ufw/ufw.conf';
const DEFAULTS = '/etc/default/ufw';
const ENGLISH = { env: { LC_ALL: 'C', LANGUAGE: 'C' } };
const CHAINS = { incoming: 'INPUT', outgoing: 'OUTPUT', routed: 'FORWARD' };
const TARGETS = { allow: 'accept', deny: 'drop', reject: 'reject' };

/** A command for ufw. One that is `unseen` does not alter what `ufw status` says, and Ansible reports no change. */
interface Step {
  readonly words: readonly string[];
  readonly unseen?: boolean;
}

function setting(host: Host, file: string, name: string): string | undefined {
  host.manages(file);
  const values = host.readText(file)?.match(new RegExp(`(?<=^${name}=["']?)\\w+`, 'gm'));
  return values?.at(-1)?.toLowerCase();
}

function isEnabled(host: Host): boolean {
  return setting(host, CONF, 'ENABLED') === 'yes';
}

/** ufw's own test: its chains are in the kernel. */
function isActive(host: Host): Promise<boolean> {
  const query = async (): Promise<boolean> =>
    (await host.query({ argv: [program(host, 'iptables'), '-S', 'ufw-user-input'] })).rc === 0;
  return host.cached('ufw active', [], query);
}

async function stateStep(host: Host, { state }: UfwArgs): Promise<Step | undefined> {
  if (state === undefined) return undefined;
  const words = ['-f', { enabled: 'enable', disabled: 'disable', reloaded: 'reload', reset: 'reset' }[state]];
  if (state === 'reloaded' || state === 'reset') return { words };
  const wanted = state === 'enabled';
  return isEnabled(host) === wanted && (await isActive(host)) === wanted ? undefined : { words };
}

async function policyStep(host: Host, { default: policy, direction = 'incoming' }: UfwArgs): Promise<Step | undefined> {
  if (policy === undefined) return undefined;
  if (direction === 'in' || direction === 'out')
    fail(
      'For default, direction must be one of "outgoing", "incoming" and "routed", or direction must not be specified.',
    );
  if (setting(host, DEFAULTS, `DEFAULT_${CHAINS[direction]}_POLICY`) === TARGETS[policy]) return undefined;
  const forwards = ['ipv4/ip_forward', 'ipv6/conf/all/forwarding'].some(
    (key) => host.readText(`/proc/sys/net/${key}`) === '1\n',
  );
  return { words: ['default', policy, direction], unseen: !isEnabled(host) || (direction === 'routed' && !forwards) };
}

/** Ansible cannot see the level of a firewall that is off, so there it always sets it. */
async function loggingStep(host: Host, { logging }: UfwArgs): Promise<Step | undefined> {
  if (logging === undefined) return undefined;
  const level = setting(host, CONF, 'LOGLEVEL');
  return isEnabled(host) && (logging === 'on' ? level !== 'off' : level === logging)
    ? undefined
    : { words: ['logging', logging] };
}

async function ruleStep(host: Host, args: UfwArgs): Promise<Step | undefined> {
  if (args.rule === undefined) return undefined;
  const words = ruleCommand(host, args);
  for (const file of Object.values(RULE_FILES)) host.manages(file);
  if (isSettled(host, args, setting(host, DEFAULTS, 'IPV6') === 'yes')) return undefined;
  // A dry run prints each file of rules that it would write.
  const files = (await ask(host, ['ufw', '--dry-run', ...words], ENGLISH)).split(/^\*filter$/m).slice(1);
  const differs = (rules: string): boolean =>
    tuplesIn(rules).join() !== storedTuples(host, rules.includes(':ufw6-') ? 6 : 4).join();
  return files.some(differs) ? { words } : undefined;
}

export default defineModule({
  name: 'community.general.ufw',
  summary: "Manage ufw's rules, policies and state.",
  notes: ['`commands` lists only the commands that changed something, and `msg` holds the status only after one.'],
  params: ufwParams,
  rules: {
    exclusive: [
      ['name', 'proto', 'logging'],
      ['direction', 'interface_in'],
      ['direction', 'interface_out'],
    ],
    oneOf: [['state', 'default', 'rule', 'logging']],
  },

  async *converge(args, host): Changes<{ commands: string[]; msg: string }> {
    if (args.interface !== undefined && args.direction === undefined)
      fail("missing parameter(s) required by 'interface': direction");
    const ufw = program(host, 'ufw');
    const commands: string[] = [];
    for (const plan of [stateStep, policyStep, ruleStep, loggingStep]) {
      const step = await plan(host, args);
      if (!step) continue;
      yield* run([ufw, ...step.words], { ...ENGLISH, incidental: step.unseen });
      commands.push([ufw, ...step.words].join(' '));
    }
    return {
      commands,
      msg: commands.length > 0 ? (await ask(host, [ufw, 'status', 'verbose'], ENGLISH)).trimEnd() : '',
    };
  },
});
