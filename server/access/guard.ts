import { timingSafeEqual } from 'node:crypto';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import { USER_HEADER } from '#shared/wire/operator-token.ts';
import { AGENT_HEADERS } from '#shared/wire/protocol.ts';
import type { Fleet } from '../fleet.ts';
import { type Caller, callerOf, noteContact } from '../hosts/caller.ts';
import { Refusal } from '../refusal.ts';
import { CHANGE_SECONDS } from '../routes/operation.ts';
import { Load } from './load.ts';
import { type Operator, operatorOfSession, operatorOfToken } from './operators.ts';

/** Who may call a route. A route that does not say is closed to all. */
export type Access = 'open' | 'agent' | Operator['role'];

declare module 'fastify' {
  interface FastifyContextConfig {
    access?: Access;
    /** It is for a browser: the session cookie counts, and a stranger is sent to sign in. */
    page?: boolean;
  }
  interface FastifyRequest {
    /** On an `agent` route. */
    caller: Caller;
    /** The polls' count of wakes, before the caller was looked up. */
    wakesBefore: number;
    /** On a `read-only` or `admin` route, with its name as the audit log shows it. */
    operator: Operator & { readonly actor: string };
  }
}

export const SESSION_COOKIE = 'towline_session';

const MAX_FAILURES = 20;
const FAILURE_SECONDS = 60;

export function header(request: FastifyRequest, name: string, form: RegExp = /^[\w.@+-]{1,64}$/): string | undefined {
  const value = request.headers[name];
  return typeof value === 'string' && form.test(value) ? value : undefined;
}

export function bearerOf(request: FastifyRequest): string {
  return /^Bearer (\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
}

/** What a page's forms send as `csrf`, or its scripts as the header `x-csrf-token`. */
export function csrfToken({ seal }: Fleet, request: FastifyRequest): string {
  return seal.name(`csrf ${request.cookies[SESSION_COOKIE]}`);
}

export function unknownAgent(): Refusal {
  return new Refusal(
    401,
    'This credential is unknown or has been revoked',
    "Join again with a string from 'towline token HOST'.",
  );
}

async function admitAgent(fleet: Fleet, load: Load, request: FastifyRequest, reply: FastifyReply): Promise<void> {
  request.wakesBefore = fleet.polls.wakes;
  const caller = await load.admit(reply, () => callerOf(fleet, bearerOf(request)));
  if (!caller) throw unknownAgent();
  request.caller = caller;
  if (request.method !== 'GET') load.admitUpload(caller.name, request, reply);
}

/** Notes that the caller is alive. `wait` is that of a manifest request. */
export function noteCall(fleet: Fleet, request: FastifyRequest, wait?: number): Promise<void> {
  return noteContact(fleet, request.caller, {
    version: header(request, AGENT_HEADERS.version),
    boot: header(request, AGENT_HEADERS.boot),
    wait,
  });
}

async function admitOperator(fleet: Fleet, request: FastifyRequest, reply: FastifyReply): Promise<unknown> {
  const { access, page } = request.routeOptions.config;
  const operator = await (page
    ? operatorOfSession(fleet, request.cookies[SESSION_COOKIE] ?? '', 'session')
    : operatorOfToken(fleet, bearerOf(request)));
  if (!operator && page) {
    // A page that refreshes a part of itself would follow a redirect for that part alone.
    return request.headers['hx-request'] ? reply.header('hx-redirect', '/login').send() : reply.redirect('/login', 303);
  }
  if (!operator) {
    const why = bearerOf(request)
      ? 'This token is unknown, has expired or was revoked'
      : "This needs an operator's token";
    throw new Refusal(401, why, "Run 'towline login', or set TOWLINE_URL and TOWLINE_TOKEN.");
  }
  if (access === 'admin' && operator.role !== 'admin')
    throw new Refusal(403, `This needs an admin, and ${operator.name} may only read`);
  const user = header(request, USER_HEADER);
  request.operator = {
    ...operator,
    actor: user && user !== operator.name ? `${operator.name} (${user})` : operator.name,
  };
  return undefined;
}

function checkCsrf(fleet: Fleet, request: FastifyRequest): void {
  const expected = Buffer.from(csrfToken(fleet, request));
  const given = Buffer.from(
    String(request.headers['x-csrf-token'] ?? (request.body as { csrf?: unknown } | null)?.csrf),
  );
  if (given.length !== expected.length || !timingSafeEqual(given, expected))
    throw new Refusal(403, 'This form is out of date. Load the page again');
}

/** Checks every request before its body is read. Register it after the cookie plugin, and before any route. */
export function guard(app: FastifyInstance, fleet: Fleet): void {
  const load = new Load(fleet.store);
  app.decorateRequest('caller');
  app.decorateRequest('wakesBefore', 0);
  app.decorateRequest('operator');
  app.addHook('onRequest', async (request, reply) => {
    const { access } = request.routeOptions.config;
    if (access === 'agent') return admitAgent(fleet, load, request, reply);
    if (access === 'admin' || access === 'read-only') return admitOperator(fleet, request, reply);
    if (access !== 'open' && !request.is404) throw new Refusal(403, 'This route is closed');
    return undefined;
  });
  app.addHook('preValidation', async (request) => {
    const { access, page } = request.routeOptions.config;
    if (page && access !== 'open' && !['GET', 'HEAD'].includes(request.method)) checkCsrf(fleet, request);
    // A change may wait its turn behind projects that load, for longer than a connection may otherwise be silent.
    if (access === 'admin' && request.method !== 'GET') request.socket.setTimeout(CHANGE_SECONDS * 1000);
  });
}

/**
 * Turns an address's repeated 401s into 429s. A good credential still passes, or one bad client would lock out all that
 * share its proxy; secrets are too long for the difference to help a guesser.
 */
export function failureLimit(): (request: FastifyRequest, reply: FastifyReply, refusal: Refusal) => Refusal {
  const failures = new LRUCache<string, number>({ max: 10_000, ttl: FAILURE_SECONDS * 1000, noUpdateTTL: true });
  return (request, reply, refusal) => {
    if (refusal.status !== 401) return refusal;
    const count = (failures.get(request.ip) ?? 0) + 1;
    failures.set(request.ip, count);
    if (count <= MAX_FAILURES) return refusal;
    if (count === MAX_FAILURES + 1) request.log.warn({ address: request.ip }, 'too many requests with bad credentials');
    reply.header('retry-after', FAILURE_SECONDS);
    return new Refusal(429, 'Too many failed attempts have come from this address', 'Try again in a minute.');
  };
}
