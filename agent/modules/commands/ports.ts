import { lookup } from 'node:dns/promises';
import { BlockList, connect } from 'node:net';
import { endianness } from 'node:os';
import type { Match, Regex } from '#shared/python/regex.ts';
import type { Host } from '../../host/host.ts';

/** In the order of the kernel's numbers, from 1. */
export const TCP_STATES: readonly string[] =
  'ESTABLISHED SYN_SENT SYN_RECV FIN_WAIT1 FIN_WAIT2 TIME_WAIT CLOSE CLOSE_WAIT LAST_ACK LISTEN CLOSING'.split(' ');

const MOST_GREETING = 1 << 20;

interface Knock {
  readonly seconds: number;
  /** How long to listen for a match, as a time. */
  readonly deadline: number;
  readonly regex: Regex | undefined;
}

/** Whether the port takes a connection and, given a regex, sends something that matches. */
export function knock(host: string, port: number, { seconds, deadline, regex }: Knock): Promise<Match | boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port });
    const answer = (found: Match | boolean): void => {
      clearTimeout(timer);
      socket.destroy();
      resolve(found);
    };
    const left = (): number => Math.max(deadline - Date.now(), 1000);
    let timer = setTimeout(answer, Math.min(seconds * 1000, left()), false);
    let heard = '';
    socket.on('error', () => answer(false)).on('end', () => answer(false));
    socket.on('connect', () => {
      clearTimeout(timer);
      if (regex) timer = setTimeout(answer, left(), false);
      else answer(true);
    });
    socket.setEncoding('utf8').on('data', (text: string) => {
      heard = (heard + text).slice(-MOST_GREETING);
      const match = regex?.search(heard);
      if (match) answer(match);
    });
  });
}

async function addressesOf(names: readonly string[]): Promise<BlockList> {
  const list = new BlockList();
  for (const name of names) {
    for (const { address, family } of await lookup(name, { all: true }))
      list.addAddress(address, family === 6 ? 'ipv6' : 'ipv4');
  }
  return list;
}

/** /proc/net/tcp prints an address as 32-bit words in the machine's byte order. */
function isListed(list: BlockList, hex: string): boolean {
  const bytes = Buffer.from(hex, 'hex');
  if (endianness() === 'LE') bytes.swap32();
  return bytes.length === 4
    ? list.check(bytes.join('.'))
    : list.check(bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:'), 'ipv6');
}

export async function activeConnections(
  host: Host,
  address: string,
  port: number,
  states: readonly string[],
  excluded: readonly string[] = [],
): Promise<number> {
  const ours = address === '0.0.0.0' || address === '::' ? undefined : await addressesOf([address]);
  const ignored = await addressesOf(excluded);
  const table = `${host.readText('/proc/net/tcp') ?? ''}${host.readText('/proc/net/tcp6') ?? ''}`;
  return [...table.matchAll(/^\s*\d+: (\w+):(\w+) (\w+):\w+ (\w+)/gm)].filter(
    ([, local = '', localPort = '', peer = '', state = '']) =>
      Number.parseInt(localPort, 16) === port &&
      states.includes(TCP_STATES[Number.parseInt(state, 16) - 1] ?? '') &&
      (!ours || isListed(ours, local)) &&
      !isListed(ignored, peer),
  ).length;
}
