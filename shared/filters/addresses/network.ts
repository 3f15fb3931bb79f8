import { isIP, SocketAddress } from 'node:net';
export type Version = 4 | 6;

function bitsOf(version: Version): number {
  return version === 4 ? 32 : 128;
}

function hexOfIpv4(text: string): string {
  return Buffer.from(text.split('.').map(Number)).toString('hex');
}

function readAddress(text: string): [value: bigint, version: Version] | undefined {
  const version = text.includes('%') ? 0 : isIP(text);
  if (version !== 6) return version === 4 ? [BigInt(`0x${hexOfIpv4(text)}`), 4] : undefined;
  const [head = '', tail = ''] = text
    .split('::')
    .map((half) =>
      half.replace(/([^:]+):?/g, (_, group: string) =>
        group.includes('.') ? hexOfIpv4(group) : group.padStart(4, '0'),
      ),
    );
  return [BigInt(`0x${head.padEnd(32 - tail.length, '0')}${tail}`), 6];
}

/** The length of a mask such as 255.255.0.0, or with `host` of one such as 0.0.255.255. */
export function maskLength(text: string, version: Version, host: boolean): number | undefined {
  const [value, own] = readAddress(text) ?? [];
  const digits = own === version ? value?.toString(2).padStart(bitsOf(version), '0') : undefined;
  return (host ? /^(0*)1*$/ : /^(1*)0*$/).exec(digits ?? 'none')?.[1]?.length;
}

/** An address with the length of its network's prefix. */
export class Network {
  readonly address: bigint;
  readonly version: Version;
  readonly prefix: number;
  readonly bits: number;
  readonly size: bigint;
  readonly first: bigint;
  readonly last: bigint;

  constructor(address: bigint, version: Version, prefix: number = bitsOf(version)) {
    this.address = address;
    this.version = version;
    this.prefix = prefix;
    this.bits = bitsOf(version);
    this.size = 1n << BigInt(this.bits - prefix);
    this.first = address - (address % this.size);
    this.last = this.first + this.size - 1n;
  }

  /** `10.0.0.1`, `10.0.0.1/8` or `10.0.0.1/255.0.0.0`, and the same in IPv6. */
  static parse(text: string): Network | undefined {
    const [address = '', mask, more] = text.split('/');
    const [value, version] = readAddress(address) ?? [];
    if (value === undefined || !version || more !== undefined) return undefined;
    if (mask === undefined) return new Network(value, version);
    const prefix = /^\d+$/.test(mask)
      ? Number(mask)
      : (maskLength(mask, version, false) ?? maskLength(mask, version, true));
    return prefix === undefined ? undefined : Network.of(value, version, prefix);
  }

  /** Nothing if the address or the prefix is out of range. */
  static of(address: bigint, version: Version, prefix = bitsOf(version)): Network | undefined {
    const fits = address >= 0n && address >> BigInt(bitsOf(version)) === 0n && prefix >= 0 && prefix <= bitsOf(version);
    return fits ? new Network(address, version, prefix) : undefined;
  }

  get isNetwork(): boolean {
    return this.size > 1n && this.address === this.first;
  }

  get netmask(): string {
    return this.text((1n << BigInt(this.bits)) - this.size);
  }

  get hostmask(): string {
    return this.text(this.size - 1n);
  }

  get subnet(): string {
    return this.withPrefix(this.first);
  }

  /** The first and last address that a host may have. Of two addresses, both are usable. */
  get usable(): [first: bigint, last: bigint] {
    return this.size > 2n ? [this.first + 1n, this.last - 1n] : [this.first, this.last];
  }

  hex(address = this.address): string {
    return address.toString(16).padStart(this.bits / 4, '0');
  }

  text(address = this.address): string {
    if (this.version === 4) return Buffer.from(this.hex(address), 'hex').join('.');
    return new SocketAddress({ address: this.hex(address).replace(/.{4}(?!$)/g, '$&:'), family: 'ipv6' }).address;
  }

  withPrefix(address = this.address): string {
    return `${this.text(address)}/${this.prefix}`;
  }

  /** Counting from the end if negative. */
  nth(index: bigint): bigint | undefined {
    const address = (index < 0n ? this.last + 1n : this.first) + index;
    return address >= this.first && address <= this.last ? address : undefined;
  }

  contains(other: Network): boolean {
    return other.version === this.version && other.first >= this.first && other.last <= this.last;
  }

  /** Whether the address lies in any of these networks, parted by spaces. */
  isIn(networks: string): boolean {
    const own = new Network(this.address, this.version);
    return networks.split(' ').some((network) => Network.parse(network)?.contains(own));
  }
}

export const LOOPBACK = '127.0.0.0/8 ::1';
export const MULTICAST = '224.0.0.0/4 ff00::/8';
export const LINK_LOCAL = '169.254.0.0/16 fe80::/10';
export const SHARED = '100.64.0.0/10';

/** By IANA's registries of special-purpose addresses. */
export function isGlobal(network: Network): boolean {
  const local = [
    `0.0.0.0/8 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 ${SHARED} ${LOOPBACK} ${LINK_LOCAL}`,
    '192.0.0.0/24 192.0.2.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4',
    ':: ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7',
  ];
  const exceptions = '192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28';
  return !network.isIn(local.join(' ')) || network.isIn(exceptions);
}
