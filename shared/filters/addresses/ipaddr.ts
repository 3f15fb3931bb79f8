import { str } from '../../python/repr.ts';
import { truthy, wrongType } from '../../python/types.ts';
import { TowlineError } from '../../source/error.ts';
import { didYouMean } from '../../text/nearest.ts';
import type { Value } from '../../values/value.ts';
import { named } from '../arguments.ts';
import { isGlobal, LINK_LOCAL, LOOPBACK, MULTICAST, Network, type Version } from './network.ts';

/** A filter's input. */
interface Given {
  readonly network: Network;
  /** It was written without a prefix. */
  readonly isBare: boolean;
  /** What a query that only selects gives back. */
  readonly text: string;
}

/** Also reads an address written as a number. */
export function readGiven(value: Value, version?: Version): Given | undefined {
  if (typeof value !== 'string' && typeof value !== 'bigint') return undefined;
  const text = String(value);
  const isBare = !text.includes('/');
  const [, digits, length] = /^(\d+)(?:\/(\d+))?$/.exec(text) ?? [];
  const prefix = length === undefined ? length : Number(length);
  const network =
    digits === undefined
      ? Network.parse(text)
      : (Network.of(BigInt(digits), version ?? 4, prefix) ?? Network.of(BigInt(digits), 6, prefix));
  if (!network || (version && network.version !== version) || value === 0n) return undefined;
  return { network, isBare, text: digits === undefined ? text : network.withPrefix() };
}

type Query = (network: Network, given: Given) => Value;

function selecting(holds: (network: Network) => boolean): Query {
  return (network, { text }) => (holds(network) ? text : null);
}

/** An address that makes sense only in a network. */
function withinNetwork(query: (network: Network) => Value): Query {
  return (network, { isBare, text }) => {
    if (isBare) throw new TowlineError(`'${text}' is not a network: it has no prefix`);
    return network.size > 1n ? query(network) : null;
  };
}

export function usableAt(network: Network, address: bigint): string | null {
  const [first, last] = network.usable;
  return address >= first && address <= last ? network.text(address) : null;
}

function peer(network: Network): string {
  const [first, last] = network.usable;
  if (network.size > 4n || usableAt(network, network.address) === null) {
    throw new TowlineError(`'${network.withPrefix()}' is not one end of a point-to-point network`);
  }
  return network.text(network.address === first ? last : first);
}

function isHostInNetwork(network: Network): boolean {
  return network.size === 2n || (network.size > 2n && !network.isNetwork);
}

function toIpv4(network: Network, { text }: Given): Value {
  if (network.version === 4) return text;
  if (!network.isIn('::/96 ::ffff:0:0/96')) return false;
  return Network.of(network.address & 0xffff_ffffn, 4, network.prefix - 96)?.withPrefix() ?? false;
}

function sixToFour(network: Network, { text }: Given): Value {
  if (network.version === 6) return network.isIn('2002::/16') && text;
  if (network.isNetwork || network.isIn(MULTICAST)) return false;
  return `2002:${network.hex().replace(/.{4}/, '$&:')}::1/48`;
}

const QUERIES = named<Query>({
  'address ip': (n) => (n.isNetwork && n.version === 4 && n.size > 2n ? null : n.text()),
  'address/prefix host/prefix hostnet gateway gw router': (n) => usableAt(n, n.address) !== null && n.withPrefix(),
  bool: () => true,
  broadcast: (n) => (n.size > 2n ? n.text(n.last) : null),
  cidr: (n) => n.withPrefix(),
  first_usable: withinNetwork((n) => n.text(n.usable[0])),
  last_usable: withinNetwork((n) => n.text(n.usable[1])),
  next_usable: withinNetwork((n) => usableAt(n, n.address + 1n)),
  previous_usable: withinNetwork((n) => usableAt(n, n.address - 1n)),
  range_usable: withinNetwork((n) => n.usable.map((end) => n.text(end)).join('-')),
  peer: withinNetwork(peer),
  size_usable: (n) => (n.size > 1n ? n.usable[1] - n.usable[0] + 1n : 0n),
  host: (n) => (n.size === 1n || isHostInNetwork(n) ? n.withPrefix() : null),
  'hostmask wildcard': (n) => n.hostmask,
  int: (n, { isBare }) => (isBare ? n.address : `${n.address}/${n.prefix}`),
  'ip/prefix': (n) => (isHostInNetwork(n) ? n.withPrefix() : null),
  ip_netmask: (n) => (isHostInNetwork(n) ? `${n.text()} ${n.netmask}` : null),
  ipv4: toIpv4,
  ipv6: (n, { text }) =>
    n.version === 6 ? text : new Network(0xffff_0000_0000n + n.address, 6, n.prefix + 96).withPrefix(),
  'link-local': selecting((n) => n.isIn(LINK_LOCAL)),
  'lo loopback': selecting((n) => n.isIn(LOOPBACK)),
  multicast: selecting((n) => n.isIn(MULTICAST)),
  unicast: selecting((n) => !n.isIn(MULTICAST)),
  private: selecting((n) => !isGlobal(n)),
  public: selecting(
    (n) => isGlobal(n) && !n.isIn(MULTICAST) && !/^(?:0+1*|1+0*)$/.test(n.address.toString(2).padStart(n.bits, '0')),
  ),
  net: (n) => (n.isNetwork ? n.subnet : null),
  netmask: (n) => n.netmask,
  'network network_id': (n) => n.text(n.first),
  'subnet network/prefix': (n) => n.subnet,
  network_netmask: (n) => `${n.text(n.first)} ${n.netmask}`,
  network_wildcard: (n) => `${n.text(n.first)} ${n.hostmask}`,
  prefix: (n) => BigInt(n.prefix),
  revdns: (n) =>
    n.version === 4
      ? `${n.text().split('.').reverse().join('.')}.in-addr.arpa.`
      : `${[...n.hex()].reverse().join('.')}.ip6.arpa.`,
  size: (n) => n.size,
  type: (n) => (n.isNetwork ? 'network' : 'address'),
  version: (n) => BigInt(n.version),
  wrap: (n, { isBare, text }) => (n.version === 4 ? text : `[${n.text()}]${isBare ? '' : `/${n.prefix}`}`),
  '6to4': sixToFour,
});

function plainly(network: Network, { isBare }: Given): string {
  return isBare ? network.text() : network.withPrefix();
}

function queryFor(text: string): Query {
  if (text === '') return plainly;
  if (Object.hasOwn(QUERIES, text)) return QUERIES[text] as Query;
  if (/^-?\d+$/.test(text)) {
    return (network, given) => {
      const address = network.nth(BigInt(text));
      return network.size === 1n ? plainly(network, given) : address !== undefined && network.withPrefix(address);
    };
  }
  const outer = Network.parse(text);
  if (outer) return selecting((network) => outer.contains(network));
  throw new TowlineError(`'${text}' is neither a query nor a network`, {
    hint: didYouMean(text, Object.keys(QUERIES)),
  });
}

/** What is no address gives false. Of a list, only what gives a true answer is kept. */
export function ipaddr(value: Value, query: Value = '', version?: Version): Value {
  const answer = queryFor(str(query));
  function ask(item: Value): Value {
    if (Array.isArray(item)) return item.map(ask).filter(truthy);
    const given = readGiven(item, version);
    return given ? answer(given.network, given) : false;
  }
  return typeof value === 'object' && !Array.isArray(value)
    ? wrongType(value, 'the input', 'an address or a list')
    : ask(value);
}
