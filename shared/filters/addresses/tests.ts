import { str } from '../../python/repr.ts';
import { type Plugin, plugin, type Registry } from '../../templating/plugin.ts';
import type { Value } from '../../values/value.ts';
import { expectList, named } from '../arguments.ts';
import { macDigits } from './filters.ts';
import { isGlobal, LOOPBACK, MULTICAST, maskLength, Network, SHARED } from './network.ts';

/** As Python's `ipaddress` reads it: a network with host bits set is none. */
function strictNetwork(value: Value): Network | undefined {
  const network = Network.parse(str(value));
  return network?.address === network?.first ? network : undefined;
}

function networkTest(holds: (network: Network) => boolean): Plugin {
  return plugin([], (value) => {
    const network = strictNetwork(value);
    return network !== undefined && holds(network);
  });
}

function addressTest(holds: (address: Network) => boolean): Plugin {
  return plugin([], (value) => {
    const address = str(value).includes('/') ? undefined : strictNetwork(value);
    return address !== undefined && holds(address);
  });
}

/** An IPv4 address mapped into IPv6 is judged as what it stands for. */
function isReachable(address: Network): boolean {
  return isGlobal(address.isIn('::ffff:0:0/96') ? new Network(address.address & 0xffff_ffffn, 4) : address);
}

function isSubnet(inner: Value, outer: Value): boolean {
  const network = strictNetwork(inner);
  return network !== undefined && (strictNetwork(outer)?.contains(network) ?? false);
}

function timesContained(value: Value, networks: Value): number {
  return expectList(networks, 'the networks').filter((network) => isSubnet(value, network)).length;
}

export const ADDRESS_TESTS: Registry<Plugin> = named(
  {
    ip: networkTest(() => true),
    ipv4: networkTest(({ version }) => version === 4),
    ipv6: networkTest(({ version }) => version === 6),
    ip_address: addressTest(() => true),
    ipv4_address: addressTest(({ version }) => version === 4),
    ipv6_address: addressTest(({ version }) => version === 6),
    ipv4_netmask: plugin([], (mask) => maskLength(str(mask), 4, false) !== undefined),
    ipv4_hostmask: plugin([], (mask) => maskLength(str(mask), 4, true) !== undefined),
    loopback: addressTest((address) => address.isIn(LOOPBACK)),
    multicast: addressTest((address) => address.isIn(MULTICAST)),
    unspecified: addressTest(({ address }) => address === 0n),
    public: addressTest(isReachable),
    private: addressTest((address) => !isReachable(address) && !address.isIn(SHARED)),
    'in_network subnet_of': plugin(['network'], isSubnet),
    supernet_of: plugin(['network'], (outer, inner) => isSubnet(inner, outer)),
    in_any_network: plugin(['networks'], (value, networks) => timesContained(value, networks) > 0),
    in_one_network: plugin(['networks'], (value, networks) => timesContained(value, networks) === 1),
    mac: plugin([], (value) => macDigits(value) !== undefined),
  },
  'ansible.utils',
);
