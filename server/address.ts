import { hostname, networkInterfaces } from 'node:os';
import { TowlineError } from '#shared/source/error.ts';
import { ServerUrl } from '#shared/wire/enrolment.ts';

export const DEFAULT_PORT = 7373;
/** Asked for by this name, the server shows its own certificate even if it was given another. */
export const INTERNAL_NAME = 'towline.internal';

interface Address {
  readonly host: string;
  readonly port: number;
}

const EVERYWHERE = ['0.0.0.0', '::'];

/** `HOST:PORT`, where either may be left out, and an IPv6 address stands in brackets. */
export function parseListen(text: string, defaultHost: string): Address {
  const [whole, bracketed, bare, port] =
    /^(?:\[([\da-f:.]+)\]|([^:\s[\]]*))(?::(\d{1,5}))?$/i.exec(/^\d+$/.test(text) ? `:${text}` : text) ?? [];
  if (whole === undefined || Number(port) > 65_535) throw new TowlineError(`--listen takes HOST:PORT, not '${text}'`);
  return { host: bracketed || bare || defaultHost, port: Number(port ?? DEFAULT_PORT) };
}

export function parseServerUrl(text: string): string {
  const { error } = ServerUrl.safeParse(text);
  if (error)
    throw new TowlineError(
      `'${text}' cannot be the server's address: ${error.issues[0]?.code === 'custom' ? error.issues[0].message : 'write https://HOST:PORT'}`,
    );
  const { origin, pathname } = new URL(text);
  if (pathname !== '/') throw new TowlineError(`'${text}' cannot be the server's address: it must have no path`);
  return origin;
}

function ownAddresses(): { address: string; family: string; internal: boolean }[] {
  return Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
}

function urlOf(scheme: string, host: string, port: number): string {
  return `${scheme}://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** An address needs no DNS, so it is the safest guess at how hosts reach this machine. */
export function guessUrl(scheme: string, { host, port }: Address): string {
  const outer = ownAddresses().find(({ family, internal }) => family === 'IPv4' && !internal)?.address ?? '127.0.0.1';
  return urlOf(scheme, EVERYWHERE.includes(host) ? outer : host, port);
}

export function localUrl(scheme: string, { host, port }: Address): string {
  return urlOf(scheme, EVERYWHERE.includes(host) ? '127.0.0.1' : host, port);
}

/** All that a browser or curl may call this server. */
export function certifiedNames({ host }: Address, url: string | undefined): string[] {
  const given = url === undefined ? [] : [new URL(url).hostname.replace(/^\[|\]$/g, '')];
  const names = [
    ...given,
    host,
    hostname(),
    'localhost',
    INTERNAL_NAME,
    ...ownAddresses().map(({ address }) => address),
  ];
  return [...new Set(names)].filter((name) => !EVERYWHERE.includes(name) && /^[\w.:-]+$/.test(name));
}
