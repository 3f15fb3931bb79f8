import { opendirSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { basename } from 'node:path';
import type { PlainRecord } from '#shared/values/plain.ts';
import { type Argv, type FactGroup, fact, type Machine, orNothing } from './machine.ts';

const DEVICES = '/sys/class/net';

/** By the kernel's ARPHRD numbers. */
const TYPES: Readonly<Record<string, string>> = {
  1: 'ether',
  32: 'infiniband',
  512: 'ppp',
  772: 'loopback',
  65534: 'tunnel',
};

/** The default route is the one that leads to these. They are only looked up in the routing table. */
const FAR_AWAY = { 4: '8.8.8.8', 6: '2404:6800:400a:800::1012' };
const ADDRESSES: Argv = ['ip', '-o', 'address', 'show'];

function routeOut(family: 4 | 6): Argv {
  return ['ip', `-${family}`, 'route', 'get', FAR_AWAY[family]];
}

function localRoutes(family: 4 | 6): Argv {
  return ['ip', `-${family}`, 'route', 'show', 'table', 'local'];
}

interface Address {
  readonly device: string;
  /** The device's name, or an alias such as `eth0:1`. */
  readonly label: string;
  readonly family: 4 | 6;
  readonly secondary: boolean;
  readonly facts: { readonly address: string } & PlainRecord;
}

function dotted(bits: number): string {
  return [24, 16, 8, 0].map((shift) => (bits >>> shift) & 255).join('.');
}

function parseAddress(line: string): Address[] {
  const [, device = '', kind, address = '', length, rest = ''] =
    /^\d+: (\S+)\s+(inet6?) ([^\s/]+)(?:\/(\d+))?([^\\]*)/.exec(line) ?? [];
  const words = rest.trim().split(/\s+/);
  const after = (word: string): string | undefined =>
    words.includes(word) ? words[words.indexOf(word) + 1] : undefined;
  if (kind === undefined) return [];
  if (kind === 'inet6') {
    const facts = { address, prefix: length ?? after('peer')?.split('/')[1], scope: after('scope') };
    return [{ device, label: device, family: 6, secondary: false, facts }];
  }
  const prefix = length ?? '32';
  const mask = 2 ** 32 - 2 ** (32 - Number(prefix));
  const bits = address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);
  const facts = { address, broadcast: after('brd') ?? '', netmask: dotted(mask), network: dotted(bits & mask), prefix };
  return [{ device, label: words.at(-1) ?? device, family: 4, secondary: words.includes('secondary'), facts }];
}

/** A container host has hundreds of interfaces, and each one's fact needs the list. */
const parsed = new WeakMap<Machine, readonly Address[]>();

/** Node's own list lacks broadcast addresses, scopes and every device that is down. */
function addresses(machine: Machine): readonly Address[] {
  const all =
    parsed.get(machine) ??
    (machine.output(...ADDRESSES) ?? '')
      .split('\n')
      .flatMap(parseAddress)
      .sort((one, other) => Number(one.secondary) - Number(other.secondary));
  parsed.set(machine, all);
  return all;
}

function link(machine: Machine, device: string): PlainRecord {
  const folder = `${DEVICES}/${device}`;
  const read = (file: string): string | undefined => machine.text(`${folder}/${file}`);
  const word = (file: string): string | undefined => read(file)?.split(' ')[0];
  const target = (file: string): string | undefined => basename(machine.link(`${folder}/${file}`) ?? '') || undefined;
  const mac = read('address');
  const [speed, mtu] = [read('speed'), read('mtu')];
  return {
    device,
    macaddress: mac === '00:00:00:00:00:00' ? undefined : mac,
    mtu: mtu === undefined ? undefined : Number(mtu),
    active: read('operstate') !== 'down',
    module: target('device/driver/module'),
    type: TYPES[read('type') ?? ''] ?? 'unknown',
    ...(machine.exists(`${folder}/bridge`) && {
      type: 'bridge',
      interfaces: machine.list(`${folder}/brif`),
      id: read('bridge/bridge_id'),
      stp: read('bridge/stp_state') === '1',
    }),
    ...(machine.exists(`${folder}/bonding`) && {
      type: 'bonding',
      slaves: read('bonding/slaves')?.split(' ') ?? [],
      mode: word('bonding/mode'),
      miimon: word('bonding/miimon'),
      lacp_rate: word('bonding/lacp_rate'),
      primary: read('bonding/primary'),
    }),
    perm_macaddress: read('bonding_slave/perm_hwaddr'),
    pciid: target('device'),
    speed: speed === undefined ? undefined : Number(speed),
    promisc: (Number(read('flags')) & 0x100) !== 0,
  };
}

function describe(machine: Machine, name: string): PlainRecord {
  const own = addresses(machine).filter(
    ({ device, label, secondary }) => label === name || (secondary && device === name),
  );
  const four = own.filter(({ family }) => family === 4);
  const first = four.find(({ secondary }) => !secondary);
  const factsOf = (list: Address[]): PlainRecord[] | undefined =>
    list.length > 0 ? list.map(({ facts }) => facts) : undefined;
  return {
    ...(machine.exists(`${DEVICES}/${name}`) && link(machine, name)),
    ipv4: first?.facts,
    ipv4_secondaries: factsOf(four.filter((address) => address !== first)),
    ipv6: factsOf(own.filter(({ family }) => family === 6)),
  };
}

function defaultRoute(machine: Machine, family: 4 | 6): PlainRecord {
  const route = machine.output(...routeOut(family)) ?? '';
  const [gateway, device, address] = ['via', 'dev', 'src'].map(
    (word) => new RegExp(` ${word} (?:inet6 )?(\\S+)`).exec(route)?.[1],
  );
  const own = address === undefined ? undefined : addresses(machine).find(({ facts }) => facts.address === address);
  if (!own) return { gateway, interface: device, address };
  const { mtu, type } = link(machine, own.device);
  const macaddress = machine.text(`${DEVICES}/${own.device}/address`) ?? '';
  return {
    gateway,
    interface: device,
    ...own.facts,
    macaddress,
    mtu,
    type,
    alias: family === 4 ? own.label : undefined,
  };
}

/** In the kernel's own order, which Ansible's lists of addresses follow. `readdir` would sort them. */
function unsortedDevices(): string[] {
  const folder = opendirSync(DEVICES);
  const names: string[] = [];
  for (let entry = folder.readSync(); entry; entry = folder.readSync()) names.push(entry.name);
  folder.closeSync();
  return names;
}

function allAddresses(machine: Machine, wanted: 4 | 6): string[] {
  const places = new Map(orNothing(unsortedDevices)?.map((name, index) => [name, index]));
  const place = ({ device }: Address): number => places.get(device) ?? places.size;
  return addresses(machine)
    .toSorted((a, b) => place(a) - place(b))
    .filter(({ family, facts }) => family === wanted && !/^127\.|^::1$/.test(facts.address))
    .map(({ facts }) => facts.address);
}

function reachable(machine: Machine, family: 4 | 6): string[] {
  const table = machine.output(...localRoutes(family)) ?? '';
  return [...new Set(table.match(/(?<=^local )\S+/gm))];
}

function fromIp(name: string, read: () => PlainRecord | string[], ...commands: Argv[]): FactGroup {
  return { ...fact(name, read, 'network'), commands: () => commands };
}

/** Each interface is a fact of its own, so their names are read when facts are gathered. */
export function networkGroups(machine: Machine): FactGroup[] {
  const devices = machine.list(DEVICES).filter((name) => name !== 'bonding_masters');
  const labels = Object.keys(orNothing(networkInterfaces) ?? {}).filter((name) => name.includes(':'));
  const names = [...devices, ...labels];
  const local = (): PlainRecord => ({ ipv4: reachable(machine, 4), ipv6: reachable(machine, 6) });
  return [
    ...names.map((name) => fromIp(name.replace(/[-:]/g, '_'), () => describe(machine, name), ADDRESSES)),
    fact('interfaces', () => names.map((name) => name.replaceAll(':', '_')), 'network'),
    ...([4, 6] as const).flatMap((family) => [
      fromIp(`default_ipv${family}`, () => defaultRoute(machine, family), ADDRESSES, routeOut(family)),
      fromIp(`all_ipv${family}_addresses`, () => allAddresses(machine, family), ADDRESSES),
    ]),
    fromIp('locally_reachable_ips', local, localRoutes(4), localRoutes(6)),
  ];
}
