import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { ConnectionOptions } from 'node:tls';
import { fileURLToPath } from 'node:url';
import { createGunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { messageOf } from '#shared/source/error.ts';
import { answerChallenge, basic, loginFor } from './http-login.ts';
import type { Request, Response } from './request.ts';
import { trustStore } from './trust-store.ts';

interface Surroundings {
  readonly env: Readonly<Record<string, string>>;
  scratch(parent?: string): string;
  readonly signal?: AbortSignal | undefined;
}

/** One request of a chain of redirects. */
interface Hop {
  readonly url: URL;
  readonly method: string;
  readonly headers: Record<string, string>;
  readonly body: Request['body'];
}

const MOST_REDIRECTS = 10;

/** Streams the answer to a scratch file. A fault of the network is an answer too, with status -1. */
export async function send(request: Request, around: Surroundings): Promise<Response> {
  const file = join(around.scratch(request.folder), `body-${randomUUID()}${request.suffix ?? ''}`);
  writeFileSync(file, '', { mode: 0o600 });
  const url = request.url.replace(/^(\w+:\/\/)[^/]*@/, '$1');
  const empty = { headers: {}, cookies: new Map<string, string>(), url, redirected: false, file };
  let dispatcher: Dispatcher | undefined;
  try {
    const target = new URL(request.url);
    if (target.protocol === 'file:') return { ...empty, ...(await copyLocal(target, file)) };
    dispatcher = await dispatcherFor(request, around.env);
    return await exchange(request, target, dispatcher, around, file);
  } catch (error) {
    around.signal?.throwIfAborted();
    return { ...empty, status: -1, reason: reasonFor(error instanceof AggregateError ? error.errors[0] : error) };
  } finally {
    await dispatcher?.destroy();
  }
}

/** Playbooks look for these words in `msg`. */
function reasonFor(error: unknown): string {
  const { code = '' } = error as NodeJS.ErrnoException;
  if (code === 'ECONNREFUSED') return '[Errno 111] Connection refused';
  return code.endsWith('_TIMEOUT') ? 'timed out' : messageOf(error);
}

async function copyLocal(url: URL, file: string): Promise<Pick<Response, 'status' | 'reason' | 'headers'>> {
  await pipeline(createReadStream(fileURLToPath(url)), createWriteStream(file));
  return { status: 200, reason: 'OK', headers: { 'content-length': String(statSync(file).size) } };
}

async function dispatcherFor(request: Request, env: Surroundings['env']): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent } = await import('undici');
  const timeout = (request.timeoutSeconds ?? 10) * 1000;
  const connect = { ...tlsOptions(request, env), timeout };
  // Ansible speaks HTTP/1.1, and results hold its reason phrase and headers.
  const limits = { headersTimeout: timeout, bodyTimeout: timeout, allowH2: false };
  if (request.unixSocket) return new Agent({ ...limits, connect: { ...connect, socketPath: request.unixSocket } });
  const variable = (name: string): string => env[name] ?? env[name.toUpperCase()] ?? '';
  const proxy = (name: string): string => variable(name).replace(/^(?!\w+:\/\/)(?=.)/, 'http://');
  if (request.useProxy === false) return new Agent({ ...limits, connect });
  const proxies = { httpProxy: proxy('http_proxy'), httpsProxy: proxy('https_proxy'), noProxy: variable('no_proxy') };
  // Most proxies allow CONNECT to port 443 only.
  return new EnvHttpProxyAgent({ ...limits, ...proxies, connect, proxyTunnel: false });
}

function tlsOptions(
  request: Request,
  env: Surroundings['env'],
): Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'ciphers' | 'rejectUnauthorized'> {
  const read = (path: string | undefined): Buffer | undefined => (path ? readFileSync(path) : undefined);
  return {
    rejectUnauthorized: request.validateCerts !== false,
    ca: read(request.caFile ?? trustStore(env)),
    cert: read(request.clientCert),
    key: read(request.clientKey ?? request.clientCert),
    ciphers: request.ciphers?.join(':'),
  };
}

async function exchange(
  request: Request,
  url: URL,
  dispatcher: Dispatcher,
  around: Surroundings,
  file: string,
): Promise<Response> {
  const given = Object.entries(request.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
  let hop: Hop = { url, method: request.method ?? 'GET', headers: Object.fromEntries(given), body: request.body };
  const login = loginFor(request, url, around.env);
  if (login?.unasked) hop.headers.authorization ??= basic(login);
  const cookies = new Map<string, string>();
  for (let redirects = 0; ; redirects++) {
    let answer = await transmit(hop, dispatcher, around.signal);
    if (answer.statusCode === 401 && login && sameServer(url, hop.url)) {
      const challenge = String(answer.headers['www-authenticate']);
      const authorization = answerChallenge(challenge, login, hop.method, hop.url.pathname + hop.url.search);
      if (authorization && authorization !== hop.headers.authorization) {
        await answer.body.dump();
        answer = await transmit({ ...hop, headers: { ...hop.headers, authorization } }, dispatcher, around.signal);
      }
    }
    const received = [answer.headers['set-cookie'] ?? []].flat().map((cookie) => cookie.split(';', 1).join());
    for (const cookie of received) cookies.set(cookie.split('=', 1).join(), cookie.slice(cookie.indexOf('=') + 1));
    const next = redirect(request, hop, answer, received);
    if (next) {
      await answer.body.dump();
      if (redirects === MOST_REDIRECTS) throw new Error(`more than ${MOST_REDIRECTS} redirects`);
      hop = next;
      continue;
    }
    const headers = Object.fromEntries(
      Object.entries(answer.headers).map(([name, value]) => [name, [value].flat().join(', ')]),
    );
    const bodiless =
      hop.method === 'HEAD' || [204, 304].includes(answer.statusCode) || headers['content-length'] === '0';
    const zipped = !bodiless && request.decompress !== false && headers['content-encoding'] === 'gzip';
    await pipeline([answer.body, ...(zipped ? [createGunzip()] : []), createWriteStream(file)]);
    const reached = hop.url.origin + hop.url.pathname + hop.url.search;
    return {
      status: answer.statusCode,
      reason: answer.statusText,
      headers,
      cookies,
      url: reached,
      redirected: redirects > 0,
      file,
    };
  }
}

function transmit(
  { url, method, headers, body }: Hop,
  dispatcher: Dispatcher,
  signal: AbortSignal | undefined,
): Promise<Dispatcher.ResponseData> {
  if (!/^https?:$/.test(url.protocol))
    throw new Error(`${url.protocol} URLs are not supported; use http, https or file`);
  const target = { origin: url.origin, path: url.pathname + url.search, method, signal };
  if (typeof body !== 'object' || Buffer.isBuffer(body)) return dispatcher.request({ ...target, headers, body });
  const sized = { ...headers, 'content-length': String(statSync(body.file).size) };
  return dispatcher.request({ ...target, headers: sized, body: createReadStream(body.file) });
}

/** The same origin, or the same host's step up from http to https. */
function sameServer(from: URL, to: URL): boolean {
  return from.origin === to.origin || (from.host === to.host && to.protocol === 'https:');
}

function redirect(request: Request, hop: Hop, answer: Dispatcher.ResponseData, cookies: string[]): Hop | undefined {
  const { location } = answer.headers;
  if (![301, 302, 303, 307, 308].includes(answer.statusCode) || typeof location !== 'string') return undefined;
  const safe = hop.method === 'GET' || hop.method === 'HEAD';
  const repeats = answer.statusCode >= 307;
  const follows = { all: true, none: false, safe, browser: safe || (hop.method === 'POST' && !repeats) };
  if (!follows[request.redirects ?? 'browser']) return undefined;
  const url = new URL(location, hop.url);
  const headers = { ...hop.headers };
  if (cookies.length > 0) headers.cookie = [headers.cookie ?? [], cookies].flat().join('; ');
  const dropped = [
    ...(request.unredirectedHeaders ?? []),
    ...(sameServer(hop.url, url) ? [] : ['authorization', 'cookie', 'host']),
    ...(repeats ? [] : ['content-type', 'content-length']),
  ];
  for (const name of dropped) delete headers[name.toLowerCase()];
  if (repeats) return { ...hop, url, headers };
  const keepsMethod = safe || (answer.statusCode === 301 && hop.method !== 'POST');
  return { url, headers, method: keepsMethod ? hop.method : 'GET', body: undefined };
}
