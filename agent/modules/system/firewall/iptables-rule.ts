import { fail } from '../../../module/module.ts';
import { type Args, bool, choice, record, str, strings } from '../../../module/params.ts';
import { option } from '../options.ts';

const LEVELS = '0 1 2 3 4 5 6 7 emerg alert crit error warning notice info debug'.split(' ');

export const iptablesParams = {
  table: choice('The table.', ['filter', 'nat', 'mangle', 'raw', 'security'], { default: 'filter' }),
  chain: str('The chain.'),
  state: choice('Whether the rule, or without one the chain, should exist.', ['present', 'absent'], {
    default: 'present',
  }),
  action: choice('Where a new rule goes: last or first.', ['append', 'insert'], { default: 'append' }),
  rule_num: str('With `insert`, the place of a new rule.'),
  ip_version: choice('The protocol version.', ['ipv4', 'ipv6', 'both'], { default: 'ipv4' }),
  chain_management: bool('Create or delete the chain as needed.', { default: false }),
  flush: bool('Delete every rule of the chain, or of the table.', { default: false }),
  policy: choice("Set a built-in chain's policy.", ['ACCEPT', 'DROP', 'QUEUE', 'RETURN']),
  wait: str("How many seconds to wait for iptables' lock."),
  numeric: bool('Chains are always listed without looking up names.', { default: false }),
  protocol: str('Match this protocol. Here and below, a leading `!` inverts the test.'),
  source: str('Match this source address or network.'),
  destination: str('Match this destination address or network.'),
  src_range: str('Match this range of source addresses.'),
  dst_range: str('Match this range of destination addresses.'),
  source_port: str('Match this source port or range.'),
  destination_port: str('Match this destination port or range.'),
  destination_ports: strings('Match any of these destination ports.', { default: [] }),
  in_interface: str('Match packets that came in here.'),
  out_interface: str('Match packets that go out here.'),
  match: strings('Match extensions to load.', { default: [] }),
  ctstate: strings('Match these connection states.', { default: [] }),
  tcp_flags: record('Match TCP flags.', {
    flags: strings('Those to look at.'),
    flags_set: strings('Those that must be set.'),
  }),
  syn: choice('Match packets that open a connection, or all others.', ['ignore', 'match', 'negate'], {
    default: 'ignore',
  }),
  fragment: str('Match the second and later fragments of a packet, or with `!` all others.'),
  icmp_type: str('Match this ICMP type.'),
  match_set: str('Match this ipset.'),
  match_set_flags: choice('What is held against the ipset.', [
    'src',
    'dst',
    'src,dst',
    'dst,src',
    'dst,dst',
    'src,src',
  ]),
  limit: str('Match at this rate at most, such as `5/second`.'),
  limit_burst: str('How many packets match before the rate applies.'),
  uid_owner: str("Match this user's packets."),
  gid_owner: str("Match this group's packets."),
  jump: str('The target.'),
  goto: str('A chain to go on in, without returning here.'),
  gateway: str('With `TEE`, where the copies go.'),
  reject_with: str('Reject with this error.'),
  log_prefix: str('Log with this prefix.'),
  log_level: choice('Log at this level.', LEVELS),
  to_destination: str('With `DNAT`, the new destination.'),
  to_source: str('With `SNAT`, the new source.'),
  to_ports: str('The new port or range.'),
  set_dscp_mark: str('Set this DSCP value.'),
  set_dscp_mark_class: str('Set this DiffServ class.'),
  set_counters: str("The rule's first packet and byte counts."),
  comment: str("The rule's comment."),
};

export type IptablesArgs = Args<typeof iptablesParams>;

function test(name: string, value: string | undefined): string[] {
  return value?.startsWith('!') ? ['!', name, value.slice(1).trim()] : option(name, value);
}

function target({ jump, log_prefix, log_level, set_dscp_mark, set_dscp_mark_class }: IptablesArgs): string | undefined {
  if (!log_prefix && !log_level) return jump ?? (set_dscp_mark || set_dscp_mark_class ? 'DSCP' : undefined);
  if (jump !== undefined && jump !== 'LOG') fail('Logging options can only be used with the LOG jump target.');
  return 'LOG';
}

/** The rule as iptables' arguments, in Ansible's order: iptables keeps the order of matches, and compares by it. */
export function ruleOf(args: IptablesArgs): string[] {
  const jump = target(args);
  const { flags, flags_set } = args.tcp_flags ?? {};
  /** An extension's options, after the extension unless `match` has loaded it. */
  const extension = (name: string, options: string[]): string[] =>
    options.length === 0 || args.match.includes(name) ? options : ['-m', name, ...options];
  const states = args.ctstate.join() || undefined;
  const byState = args.match.includes('state') && !args.match.includes('conntrack');
  const icmp = args.ip_version === 'ipv6' ? '--icmpv6-type' : '--icmp-type';
  return [
    ...test('-p', args.protocol),
    ...test('-s', args.source),
    ...test('-d', args.destination),
    ...args.match.flatMap((name) => ['-m', name]),
    ...(flags && flags_set ? ['--tcp-flags', flags.join(), flags_set.join()] : []),
    ...option('-j', jump),
    ...option('--gateway', args.gateway),
    ...option('--log-prefix', args.log_prefix),
    ...option('--log-level', args.log_level),
    ...option('--to-destination', args.to_destination),
    ...extension('multiport', option('--dports', args.destination_ports.join() || undefined)),
    ...option('--to-source', args.to_source),
    ...option('-g', args.goto),
    ...test('-i', args.in_interface),
    ...test('-o', args.out_interface),
    ...(args.fragment === undefined ? [] : [...option('!', args.fragment.startsWith('!')), '-f']),
    ...(args.set_counters === undefined ? [] : ['-c', ...args.set_counters.split(/[\s,]+/)]),
    ...test('--source-port', args.source_port),
    ...test('--destination-port', args.destination_port),
    ...option('--to-ports', args.to_ports),
    ...option('--set-dscp', args.set_dscp_mark),
    ...option('--set-dscp-class', args.set_dscp_mark_class),
    ...{ ignore: [], match: ['--syn'], negate: ['!', '--syn'] }[args.syn],
    ...(byState ? option('--state', states) : extension('conntrack', option('--ctstate', states))),
    ...extension('iprange', [...test('--src-range', args.src_range), ...test('--dst-range', args.dst_range)]),
    ...extension('set', args.match_set_flags ? [...test('--match-set', args.match_set), args.match_set_flags] : []),
    ...extension('limit', [...option('--limit', args.limit), ...option('--limit-burst', args.limit_burst)]),
    ...extension('owner', test('--uid-owner', args.uid_owner)),
    ...extension('owner', test('--gid-owner', args.gid_owner)),
    ...option('-j', jump === undefined && args.reject_with !== undefined && 'REJECT'),
    ...option('--reject-with', args.reject_with),
    ...test(icmp, args.icmp_type),
    ...extension('comment', option('--comment', args.comment || undefined)),
  ];
}
