import type { Host } from '../../../host/host.ts';
import { fail } from '../../../module/module.ts';
import { type Args, bool, choice, int, str } from '../../../module/params.ts';
import { option } from '../options.ts';

export const ufwParams = {
  state: choice('Turn the firewall on or off, reload it, or reset it.', ['enabled', 'disabled', 'reloaded', 'reset']),
  default: choice('The policy for `direction`.', ['allow', 'deny', 'reject'], { aliases: ['policy'] }),
  logging: choice('How much is logged.', ['on', 'off', 'low', 'medium', 'high', 'full']),
  rule: choice('What a rule does.', ['allow', 'deny', 'limit', 'reject']),
  direction: choice('The direction of a rule or policy.', ['in', 'incoming', 'out', 'outgoing', 'routed']),
  delete: bool('Remove the rule.', { default: false }),
  route: bool('The rule is for forwarded packets.', { default: false }),
  insert: int("A new rule's place, from 1."),
  insert_relative_to: choice(
    'What `insert` counts from.',
    ['zero', 'first-ipv4', 'last-ipv4', 'first-ipv6', 'last-ipv6'],
    { default: 'zero' },
  ),
  interface: str('The interface, in `direction`.', { aliases: ['if'] }),
  interface_in: str('The interface that packets come in on.', { aliases: ['if_in'] }),
  interface_out: str('The interface that packets go out on.', { aliases: ['if_out'] }),
  log: bool('Log new connections that match.', { default: false }),
  from_ip: str('The source address or network.', { default: 'any', aliases: ['from', 'src'] }),
  from_port: str('The source port.'),
  to_ip: str('The destination address or network.', { default: 'any', aliases: ['dest', 'to'] }),
  to_port: str('The destination port.', { aliases: ['port'] }),
  proto: choice('The protocol.', ['any', 'tcp', 'udp', 'ipv6', 'esp', 'ah', 'gre', 'igmp', 'vrrp'], {
    aliases: ['protocol'],
  }),
  name: str('A profile of /etc/ufw/applications.d, in place of ports.', { aliases: ['app'] }),
  comment: str("The rule's comment."),
};

export type UfwArgs = Args<typeof ufwParams>;
type Family = 4 | 6;

export const RULE_FILES = { 4: '/etc/ufw/user.rules', 6: '/etc/ufw/user6.rules' };

/** ufw notes each of its rules in a comment, and reads them back from there. */
export function tuplesIn(rules: string): string[] {
  return rules.match(/(?<=^### tuple ### ).*/gm) ?? [];
}

export function storedTuples(host: Host, family: Family): string[] {
  return tuplesIn(host.readText(RULE_FILES[family]) ?? '');
}

/** The rules as ufw numbers them: those of a profile count once. */
function countRules(host: Host, family: Family): number {
  const identity = (tuple: string): string => {
    const [action, , , to, , from, ...rest] = tuple.split(' ').filter((field) => !field.startsWith('comment='));
    return rest.length > 1 ? [action, to, from, ...rest].join(' ') : tuple;
  };
  return new Set(storedTuples(host, family).map(identity)).size;
}

/** Nothing if the place is past the end, which ufw would refuse. */
function place(host: Host, { insert, insert_relative_to }: UfwArgs): number | undefined {
  if (insert === undefined) return undefined;
  const four = countRules(host, 4);
  const all = four + countRules(host, 6);
  const origins = {
    zero: 0,
    'first-ipv4': 1,
    'last-ipv4': four || 1,
    'first-ipv6': four + 1,
    'last-ipv6': all > four ? all : all + 1,
  };
  const number = insert + origins[insert_relative_to];
  return number > all ? undefined : number;
}

/** The rule in ufw's full syntax. */
export function ruleCommand(host: Host, args: UfwArgs): string[] {
  if (args.direction !== undefined && args.direction !== 'in' && args.direction !== 'out')
    fail('For rules, direction must be one of "in" and "out", or direction must not be specified.');
  if (args.interface_in && args.interface_out && !args.route)
    fail('Only route rules can combine interface_in and interface_out');
  const word = (name: string, value: string | undefined): string[] => option(name, value || undefined);
  return [
    ...option('route', args.route),
    ...(args.delete ? ['delete'] : option('insert', place(host, args))),
    ...[args.rule, args.direction].filter((part) => part !== undefined),
    ...word('on', args.interface),
    ...(args.interface_in ? ['in', 'on', args.interface_in] : []),
    ...(args.interface_out ? ['out', 'on', args.interface_out] : []),
    ...option('log', args.log),
    ...word('from', args.from_ip),
    ...word('port', args.from_port),
    ...word('to', args.to_ip),
    ...word('port', args.to_port),
    ...word('proto', args.proto),
    ...word('app', args.name),
    ...word('comment', args.comment),
  ];
}

/** ufw keeps a list of ports in rising order. */
function storedPorts(ports: string | undefined): string {
  const start = (range: string): number => Number.parseInt(range, 10);
  return ports
    ? ports
        .split(',')
        .sort((one, other) => start(one) - start(other))
        .join()
    : 'any';
}

/** Whether a stored rule is this one. It may say no for a spelling that ufw would rewrite, but never wrongly yes. */
function isTuple(tuple: string, args: UfwArgs, family: Family): boolean {
  const address = (ip: string): string =>
    ip && ip !== 'any' ? ip.replace(family === 4 ? /\/32$/ : /\/128$/, '') : { 4: '0.0.0.0/0', 6: '::/0' }[family];
  const [, proto, port] = tuple.split(' ');
  const ways = [
    args.interface_in && `in_${args.interface_in}`,
    args.interface_out && `out_${args.interface_out}`,
  ].filter(Boolean);
  const fields = [
    `${args.route ? 'route:' : ''}${args.rule}${args.log ? '_log' : ''}`,
    ...(args.name ? [proto, port] : [args.proto ?? 'any', storedPorts(args.to_port)]),
    address(args.to_ip),
    storedPorts(args.from_port),
    address(args.from_ip),
    ...(args.name ? [args.name.replaceAll(' ', '%20'), '-'] : []),
    ways.join('!') || `${args.direction ?? 'in'}${args.interface ? `_${args.interface}` : ''}`,
    ...(args.comment ? [`comment=${Buffer.from(args.comment).toString('hex')}`] : []),
  ];
  return tuple === fields.join(' ');
}

/** Whether ufw's files prove that there is nothing to do. */
export function isSettled(host: Host, args: UfwArgs, ipv6: boolean): boolean {
  const addresses = [args.from_ip, args.to_ip].filter((ip) => ip && ip !== 'any');
  const both: Family[] = ipv6 ? [4, 6] : [4];
  const families: Family[] = addresses.length === 0 ? both : [addresses.join().includes(':') ? 6 : 4];
  if (!args.delete)
    return families.every((family) => storedTuples(host, family).some((tuple) => isTuple(tuple, args, family)));
  // A rule is surely gone if none has its port, or its profile.
  const mark = args.name?.replaceAll(' ', '%20') ?? (/^\d+$/.test(args.to_port ?? '') ? args.to_port : undefined);
  const mentions = (tuple: string): boolean =>
    tuple
      .toLowerCase()
      .split(' ')
      .includes(mark?.toLowerCase() ?? '');
  return mark !== undefined && !families.some((family) => storedTuples(host, family).some(mentions));
}
