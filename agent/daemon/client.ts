import { readFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { ConnectionOptions } from 'node:tls';
import type { Dispatcher } from 'undici';
import tunnel from 'undici/lib/api/api-connect.js';
import request from 'undici/lib/api/api-request.js';
import EnvHttpProxyAgent from 'undici/lib/dispatcher/env-http-proxy-agent.js';
import Pool from 'undici/lib/dispatcher/pool.js';
import { VERSION } from '#shared/program.ts';
import { messageOf, TowlineError } from '#shared/source/error.ts';
import { authorityPem } from '#shared/wire/enrolment.ts';
import { AGENT_HEADERS } from '#shared/wire/protocol.ts';
import { trustStore } from '../host/trust-store.ts';
import { retryAfterMs } from './backoff.ts';
import type { Identity } from './identity.ts';
import { bootId } from './processes.ts';

/** The server did not answer, or cannot now. The same request may work later. */
export class Unavailable extends TowlineError {
  readonly retryAfterMs: number;

  constructor(message: string, retryAfterMs: number = 0) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

/** The server understood, and said no. */
export class Refusal extends TowlineError {
  readonly status: number;

  constructor(message: string, status: number) {
    super(message, { hint: status === 401 ? "Join again with a new string from 'towline token HOST'." : undefined });
    this.status = status;
  }
}

interface Call {
  readonly method?: Dispatcher.HttpMethod;
  readonly query?: Readonly<Record<string, string | number>>;
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
  /** How long the server may rightly keep silent, on top of the usual patience. */
  readonly waitMs?: number;
}

const MAX_ANSWER_BYTES = 4 * 2 ** 20;

function tlsOptions({ tls, trust }: Identity): ConnectionOptions {
  if (tls === 'system') {
    const stores = [trustStore(process.env), process.env.NODE_EXTRA_CA_CERTS].filter((store) => store !== undefined);
    return stores.length > 0 ? { ca: stores.map((store) => readFileSync(store)) } : {};
  }
  // The pinned authority signs for this server alone, so any name or address that reaches it will do.
  return { ca: authorityPem(trust), checkServerIdentity: () => undefined };
}

/** It is undici's index, which is not loaded, that gives a pool the method for a CONNECT. */
function proxyPool(origin: URL, options: object): Dispatcher {
  return Object.assign(new Pool(origin, options), { connect: tunnel });
}

async function readAnswer(body: AsyncIterable<Buffer>): Promise<unknown> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_ANSWER_BYTES) throw new Unavailable("The server's answer is larger than 4 MiB");
    chunks.push(chunk);
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

/** The agent's line to its server. */
export class Client {
  private current: Identity;
  /** How long the server may keep silent, before an answer or in the middle of one. */
  private readonly patienceMs: number;
  private dispatcher: Dispatcher | undefined;
  /** The server's clock minus ours, as last seen. */
  skewMs = 0;
  /** The server's version, as its last answer to a manifest request gave it. */
  serverVersion: string | undefined;

  constructor(current: Identity, patienceMs: number = 15_000) {
    this.current = current;
    this.patienceMs = patienceMs;
  }

  get identity(): Identity {
    return this.current;
  }

  /** Takes up a new credential or new keys. */
  adopt(identity: Identity): void {
    const { url, tls, trust } = this.current;
    this.current = identity;
    if (identity.url !== url || identity.tls !== tls || identity.trust.authority !== trust.authority) this.reconnect();
  }

  /** The next request gets a new connection. Those under way finish on the old ones. */
  reconnect(): void {
    this.dispatcher?.close().catch(() => {});
    this.dispatcher = undefined;
  }

  private connect(): Dispatcher {
    // Plain HTTP is for loopback, and a proxy would see the credential.
    if (!this.current.url.startsWith('https:')) return new EnvHttpProxyAgent({ noProxy: '*' });
    // undici takes the first for a direct connection, and the second inside a proxy's tunnel.
    const tls = tlsOptions(this.current);
    // A reverse proxy may offer HTTP/2, but a request that stalls is meant to take its connection with it.
    return new EnvHttpProxyAgent({ connect: tls, requestTls: tls, clientFactory: proxyPool, allowH2: false });
  }

  /** Gives a success's body to `read`. Any fault of the network, before or while it reads, becomes Unavailable. */
  async stream<T>(
    route: string,
    call: Call,
    read: (body: AsyncIterable<Buffer>, status: number) => Promise<T>,
  ): Promise<T> {
    const { url, credential } = this.current;
    const { origin, pathname } = new URL(url);
    const lost = (error: unknown): never => {
      const cause = error instanceof AggregateError ? error.errors[0] : error;
      throw new Unavailable(`Cannot reach ${url}: ${messageOf(cause)}`);
    };
    // undici frees a connection a turn of the event loop after its answer, and would open another meanwhile.
    await setImmediate();
    this.dispatcher ??= this.connect();
    const answer = await request
      .call(this.dispatcher, {
        origin,
        path: pathname.replace(/\/$/, '') + route,
        method: call.method ?? 'GET',
        query: call.query,
        body: call.body === undefined ? undefined : JSON.stringify(call.body),
        headers: {
          authorization: `Bearer ${credential}`,
          [AGENT_HEADERS.version]: VERSION,
          [AGENT_HEADERS.boot]: bootId(),
          [AGENT_HEADERS.clock]: String(Date.now()),
          ...(call.body === undefined ? {} : { 'content-type': 'application/json' }),
          ...call.headers,
        },
        headersTimeout: this.patienceMs + (call.waitMs ?? 0),
        bodyTimeout: this.patienceMs,
      })
      .catch(lost);
    async function* body(): AsyncGenerator<Buffer> {
      try {
        yield* answer.body;
      } catch (error) {
        lost(error);
      }
    }
    const header = (name: string): string | undefined => answer.headers[name]?.toString();
    const status = answer.statusCode;
    this.skewMs = Date.parse(header('date') ?? '') - Date.now() || 0;
    this.serverVersion = header(AGENT_HEADERS.version) ?? this.serverVersion;
    try {
      if (status < 300 || status === 304) return await read(body(), status);
      const said = ((await readAnswer(body())) as { error?: unknown } | null | undefined)?.error;
      const message = `The server answered ${status}${typeof said === 'string' ? `: ${said}` : ''}`;
      // A refusal that is not in the server's own form came from a proxy, which says nothing about the request.
      const final = typeof said === 'string' && status >= 400 && status < 500 && status !== 408 && status !== 429;
      if (final || status === 413) throw new Refusal(message, status);
      throw new Unavailable(message, retryAfterMs(header('retry-after'), header('date')));
    } finally {
      answer.body.on('error', () => {}).destroy();
    }
  }

  /** Gives the answer's JSON, unchecked; or nothing for 204 and 304. */
  call(route: string, call: Call = {}): Promise<unknown> {
    return this.stream(route, call, async (body, status) => {
      const answer = await readAnswer(body);
      if (answer === undefined && status !== 204 && status !== 304) {
        throw new Unavailable(`${this.current.url} did not answer as a Towline server does`);
      }
      return answer;
    });
  }
}

/** Checks an answer against its schema. */
export function understood<T>(schema: { safeParse(data: unknown): { data?: T } }, answer: unknown): T {
  const { data } = schema.safeParse(answer);
  if (data === undefined) throw new Unavailable("The server's answer is not in a form that this agent knows");
  return data;
}
