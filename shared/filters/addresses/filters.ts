import { toInt } from '../../python/numbers.ts';
import { str } from '../../python/repr.ts';
import { expectInt, truthy } from '../../python/types.ts';
import { TowlineError } from '../../source/error.ts';
import { type Plugin, plugin, type Registry } from '../../templating/plugin.ts';
import type { Value } from '../../values/value.ts';
import { choose, expectList, named } from '../arguments.ts';
import { ipaddr, readGiven, usableAt } from './ipaddr.ts';
import { Network } from './network.ts';

function networkOf(value: Value): Network {
  const given = readGiven(value);
  if (!given) throw new TowlineError(`'${str(value)}' is not an IP address or network`);
  return given.network;
}

function wrap(value: Value, query: Value = ''): Value {
  if (Array.isArray(value)) return value.map((item) => wrap(item, query));
  const answer = readGiven(value) && ipaddr(value, query);
  return answer && truthy(answer) ? ipaddr(value, 'wrap') : value;
}

function ipmath(value: Value, amount: Value): string {
  const { address, version } = networkOf(value);
  const moved = Network.of(address + expectInt(amount, 'the amount'), version);
  if (!moved) throw new TowlineError('the result is not an IP address');
  return moved.text();
}

/** A network's subnets of a size, an address's supernets down to a size, or a subnet's place in a network. */
function ipsubnet(value: Value, query: Value = '', index: Value = null): Value {
  const network = readGiven(value)?.network;
  if (!network || query === '') return network?.subnet ?? false;
  const { first, version, prefix, size } = network;
  if (!/^\d+$/.test(str(query))) {
    const outer = networkOf(query);
    if (!outer.contains(network)) throw new TowlineError(`${network.subnet} is not in ${outer.subnet}`);
    return String((first - outer.first) / size + 1n);
  }
  const wanted = Network.of(first, version, Number(query));
  if (!wanted || (size > 1n && wanted.prefix < prefix))
    throw new TowlineError(`${network.subnet} has no /${str(query)} subnets`);
  if (index === null) return size > 1n ? String(size / wanted.size) : wanted.subnet;
  const count = size > 1n ? size / wanted.size : BigInt(prefix - wanted.prefix);
  const place = toInt(index) < 0n ? count + toInt(index) : toInt(index);
  if (place < 0n || place >= count) return false;
  return size > 1n
    ? wanted.withPrefix(first + place * wanted.size)
    : new Network(first, version, wanted.prefix + Number(place)).subnet;
}

function usableStep(direction: bigint): Plugin {
  return plugin(['offset'], (value, offset) => {
    const network = readGiven(value)?.network;
    return network ? usableAt(network, network.address + direction * expectInt(offset, 'the offset')) : false;
  });
}

function widened({ first, version, prefix }: Network): Network {
  return new Network(first, version, prefix - 1);
}

function mergeNetworks(values: Value, action: Value = 'merge'): Value {
  const networks = expectList(values, 'the input').map(networkOf);
  networks.sort((a, b) => a.version - b.version || Number(a.first - b.first) || a.prefix - b.prefix);
  if (choose({ merge: false, span: true }, action, 'the action')) {
    let [span] = networks;
    if (span?.version !== networks.at(-1)?.version) throw new TowlineError('IPv4 and IPv6 have no common network');
    for (const network of networks) while (span && !span.contains(network)) span = widened(span);
    return span?.subnet ?? null;
  }
  const merged: Network[] = [];
  for (let network of networks) {
    if (merged.at(-1)?.contains(network)) continue;
    for (
      let last = merged.at(-1);
      last?.prefix === network.prefix && widened(last).contains(network);
      last = merged.at(-1)
    ) {
      merged.pop();
      network = widened(last);
    }
    merged.push(network);
  }
  return merged.map((network) => network.subnet);
}

/** The twelve digits of a MAC address in any of its usual forms. */
export function macDigits(value: Value): string | undefined {
  const groups = str(value).toLowerCase().split(/[:.-]/);
  const width = 12 / groups.length;
  const fits =
    [2, 4, 6, 12].includes(width) &&
    groups.every((group) => /^[\da-f]+$/.test(group) && (width > 4 ? group.length === width : group.length <= width));
  return fits ? groups.map((group) => group.padStart(width, '0')).join('') : undefined;
}

function grouped(digits: string, width: number, separator: string): string {
  return digits.replace(new RegExp(`.{${width}}(?!$)`, 'g'), (group) => group + separator);
}

const MAC_FORMS = named<(digits: string) => Value>({
  bool: () => true,
  int: (digits) => BigInt(`0x${digits}`),
  bare: (digits) => digits.toUpperCase(),
  linux: (digits) => grouped(digits, 2, ':'),
  unix: (digits) => grouped(digits, 2, ':').replace(/\b0(?=\w)/g, ''),
  cisco: (digits) => grouped(digits, 4, '.'),
  'eui48 win': (digits) => grouped(digits, 2, '-').toUpperCase(),
  'pgsql postgresql psql': (digits) => grouped(digits, 6, ':'),
});

function hwaddr(value: Value, query: Value = ''): Value {
  const digits = macDigits(value);
  if (digits) return query === '' ? value : choose(MAC_FORMS, query, 'the query')(digits);
  if (query === '' || query === 'bool') return null;
  throw new TowlineError(`'${str(value)}' is not a MAC address`);
}

/** RFC 4291's modified EUI-64. */
function slaac(value: Value, mac: Value = ''): Value {
  const [network, digits] = [readGiven(value, 6)?.network, macDigits(mac)];
  if (!network || !digits) return false;
  return network.text(network.first + (BigInt(`0x${grouped(digits, 6, 'fffe')}`) ^ (1n << 57n)));
}

export const ADDRESS_FILTERS: Registry<Plugin> = named(
  {
    ipaddr: plugin(['query?'], (value, query) => ipaddr(value, query)),
    ipv4: plugin(['query?'], (value, query) => ipaddr(value, query, 4)),
    ipv6: plugin(['query?'], (value, query) => ipaddr(value, query, 6)),
    ipwrap: plugin(['query?'], wrap),
    ipmath: plugin(['amount'], ipmath),
    ipsubnet: plugin(['query?', 'index?'], ipsubnet),
    nthhost: plugin(['query'], (value, index) => {
      const network = readGiven(value)?.network;
      const address = network?.nth(toInt(index));
      return network && address !== undefined ? network.text(address) : false;
    }),
    next_nth_usable: usableStep(1n),
    previous_nth_usable: usableStep(-1n),
    network_in_network: plugin(['test'], (outer, inner) => networkOf(outer).contains(networkOf(inner))),
    network_in_usable: plugin(['test'], (outer, inner) => {
      const { first, last } = networkOf(inner);
      return [first, last].every((end) => usableAt(networkOf(outer), end) !== null);
    }),
    reduce_on_network: plugin(['network'], (values, outer) =>
      expectList(values, 'the input').filter((value) => networkOf(outer).contains(networkOf(value))),
    ),
    cidr_merge: plugin(['action?'], mergeNetworks),
    ip4_hex: plugin(['delimiter?'], (value, delimiter = '') => grouped(networkOf(value).hex(), 2, str(delimiter))),
    'hwaddr macaddr': plugin(['query?'], hwaddr),
    slaac: plugin(['query?'], slaac),
  },
  'ansible.utils',
  'ansible.netcommon',
);
