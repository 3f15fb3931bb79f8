import type { ServerOptions } from 'node:https';
import cookie from '@fastify/cookie';
import formbody from '@fastify/formbody';
import swagger from '@fastify/swagger';
import fastify, {
  type FastifyBaseLogger,
  type FastifyError,
  type FastifyInstance,
  type FastifyRequest,
  LogController,
  type RawReplyDefaultExpression,
  type RawRequestDefaultExpression,
  type RawServerDefault,
} from 'fastify';
import { jsonSchemaTransform, type ZodTypeProvider } from 'fastify-type-provider-zod';
import * as z from 'zod';
import { VERSION } from '#shared/program.ts';
import { TowlineError } from '#shared/source/error.ts';
import { MAX_WAIT_SECONDS } from '#shared/wire/protocol.ts';
import { type Access, failureLimit, guard } from './access/guard.ts';
import { sendPage } from './dashboard/render.ts';
import { dashboardRoutes } from './dashboard/routes.ts';
import type { Fleet } from './fleet.ts';
import { installRoutes } from './install/routes.ts';
import { metricsRoutes } from './operations/metrics.ts';
import { Refusal } from './refusal.ts';
import { accessRoutes } from './routes/access.ts';
import { agentRoutes } from './routes/agent.ts';
import { queryRoutes, steeringRoutes } from './routes/hosts.ts';
import { API } from './routes/operation.ts';
import { revisionRoutes } from './routes/revisions.ts';

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export interface RouteEntry {
  readonly method: string;
  readonly url: string;
  readonly access: Access | undefined;
  readonly page: boolean;
}

const ROUTES: readonly ((app: App, fleet: Fleet) => void)[] = [
  openRoutes,
  agentRoutes,
  queryRoutes,
  steeringRoutes,
  revisionRoutes,
  accessRoutes,
  installRoutes,
  dashboardRoutes,
  metricsRoutes,
];

const MAX_BODY_BYTES = 64 * 1024;
const MAX_MESSAGE = 2000;
/** Otherwise a list of a million wrong items is a million errors, and takes a gigabyte. */
const FIRST_FAULT: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

function openRoutes(app: App, fleet: Fleet): void {
  app.get('/healthz', { config: { access: 'open' } }, async () => {
    await fleet.store.db.selectFrom('settings').select('name').limit(1).execute();
    return { status: 'ok' };
  });
  app.get('/authority.pem', { config: { access: 'open' } }, (_request, reply) =>
    reply.type('application/x-pem-file').send(fleet.keys.authorities.join('')),
  );
  app.get(`${API}/openapi.json`, { config: { access: 'read-only' }, schema: { summary: 'This document' } }, async () =>
    app.swagger(),
  );
}

function validator({
  schema,
  httpPart,
}: {
  schema: z.ZodType;
  httpPart?: string;
}): (given: unknown) => { value: unknown } | { error: Error } {
  let compiled: z.ZodType | undefined;
  return (given) => {
    compiled ??= z.compile(schema);
    const { data, error } = compiled.safeParse(given, FIRST_FAULT);
    const [issue] = error?.issues ?? [];
    if (!issue) return { value: data };
    const place = [httpPart, ...issue.path].join('/');
    return { error: new Refusal(400, `${place.slice(0, MAX_MESSAGE)}: ${issue.message}`) };
  };
}

function asRefusal(error: FastifyError | TowlineError, { raw, routeOptions }: FastifyRequest): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof TowlineError) return new Refusal(400, error.message, error.hint);
  if (error === raw.errored) return new Refusal(400, 'The request was cut off');
  if (error.statusCode === 413)
    return new Refusal(413, `The body is larger than the limit of ${routeOptions.bodyLimit / 1024} KiB`);
  return error.statusCode && error.statusCode < 500
    ? new Refusal(error.statusCode, error.message.slice(0, MAX_MESSAGE))
    : undefined;
}

function answerErrors(app: App): void {
  const limited = failureLimit();
  app.setErrorHandler<FastifyError>((error, request, reply) => {
    const known = asRefusal(error, request);
    if (!known) request.log.error({ err: error, route: request.routeOptions.url }, 'a request failed');
    const { status, message, hint } = known
      ? limited(request, reply, known)
      : new Refusal(500, 'The server failed; its log tells why');
    const body = { error: message, hint };
    reply.code(status);
    return request.routeOptions.config.page
      ? sendPage(reply, 'error', { title: 'Error', ...body })
      : reply.type('application/json').send(body);
  });
  app.setNotFoundHandler((_request, reply) => reply.code(404).send({ error: 'There is nothing at this address' }));
}

export async function buildApp(
  fleet: Fleet,
  https: ServerOptions | null,
  behindProxy: boolean,
): Promise<{ app: App; routes: RouteEntry[] }> {
  const app = fastify({
    https,
    loggerInstance: fleet.log.child(
      {},
      { level: fleet.log.level === 'info' ? 'warn' : fleet.log.level },
    ) as FastifyBaseLogger,
    logController: new LogController({ disableRequestLogging: true }),
    // A logger for each request would stay in memory with each poll, only to number the rare line that one writes.
    childLoggerFactory: (logger) => logger,
    bodyLimit: MAX_BODY_BYTES,
    // Each body is copied by its schema, which drops such keys; searching a report's text for them is slow.
    onProtoPoisoning: 'ignore',
    onConstructorPoisoning: 'ignore',
    connectionTimeout: (MAX_WAIT_SECONDS + 60) * 1000,
    trustProxy: behindProxy && ((_address: string, hop: number) => hop === 0),
    routerOptions: { maxParamLength: 1000 },
  }) as unknown as App;
  const routes: RouteEntry[] = [];
  app.addHook('onRoute', ({ method, url, config }) => {
    for (const each of [method].flat())
      routes.push({ method: each, url, access: config?.access, page: config?.page ?? false });
  });
  app.setValidatorCompiler(validator);
  // The compiler checks answers against their schemas, so they are not checked again as they leave.
  app.setSerializerCompiler(() => (data) => JSON.stringify(data));
  await app.register(cookie);
  await app.register(formbody);
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Towline', version: VERSION },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }],
    },
    transform: (route) =>
      route.url.startsWith(API) ? jsonSchemaTransform(route) : { url: route.url, schema: { hide: true } },
  });
  guard(app, fleet);
  answerErrors(app);
  for (const add of ROUTES) add(app, fleet);
  return { app, routes };
}
