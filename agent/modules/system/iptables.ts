import type { Host } from '../../host/host.ts';
import type { Changes } from '../../module/change.ts';
import { defineModule, fail } from '../../module/module.ts';
import { ask, program, run } from '../../module/run.ts';
import { type IptablesArgs, iptablesParams, ruleOf } from './firewall/iptables-rule.ts';
import { option } from './options.ts';

const PROGRAMS = { ipv4: ['iptables'], ipv6: ['ip6tables'], both: ['iptables', 'ip6tables'] };

async function* converge(host: Host, tool: string, args: IptablesArgs, rule: readonly string[]): Changes {
  const chain = args.chain === undefined ? [] : [args.chain];
  const wait = args.wait === undefined ? [] : ['-w', ...option(args.wait, args.wait !== '')];
  const command = (verb: string, ...rest: string[]): string[] => [
    tool,
    '-t',
    args.table,
    ...wait,
    verb,
    ...chain,
    ...rest,
  ];
  const succeeds = async (argv: string[]): Promise<boolean> => (await host.query({ argv })).rc === 0;
  const wanted = args.state === 'present';

  if (args.flush) yield* run(command('-F'));
  else if (args.policy) {
    const policy =
      /^-P \S+ (\S+)/.exec(await ask(host, command('-S')))?.[1] ?? fail(`${args.chain} is not a built-in chain`);
    if (policy !== args.policy) yield* run(command('-P', args.policy));
  } else if (rule.length === 0) {
    if ((await succeeds(command('-S'))) === wanted) return;
    if (!args.chain_management)
      fail(`To ${wanted ? 'create' : 'delete'} the chain ${args.chain}, set chain_management: true`);
    yield* run(command(wanted ? '-N' : '-X'));
  } else if ((await succeeds(command('-C', ...rule))) !== wanted) {
    if (!wanted) yield* run(command('-D', ...rule));
    else if (args.action === 'append') yield* run(command('-A', ...rule));
    else yield* run(command('-I', ...(args.rule_num ? [args.rule_num] : []), ...rule));
  }
}

export default defineModule({
  name: 'ansible.builtin.iptables',
  summary: "Keep a rule, chain or policy in the running kernel's iptables.",
  params: iptablesParams,
  rules: {
    exclusive: [
      ['set_dscp_mark', 'set_dscp_mark_class'],
      ['flush', 'policy'],
    ],
    together: [['match_set', 'match_set_flags']],
    requiredIf: [['jump', 'TEE', ['gateway']]],
  },

  async *converge(args, host) {
    if (!args.flush && args.chain === undefined) fail('Either chain or flush parameter must be specified.');
    const rule = ruleOf(args);
    for (const name of PROGRAMS[args.ip_version]) yield* converge(host, program(host, name), args, rule);
    const { ip_version, table, chain = null, flush, state, chain_management, wait = null } = args;
    return { ip_version, table, chain, flush, rule: rule.join(' '), state, chain_management, wait };
  },
});
