import type { ServerOptions } from 'node:https';
import cookie from '@fastify/cookie';
import formbody from '@fastify/formbody';
import swagger from '@fastify/swagger';
import fastify, {
  type FastifyBaseLogger,
  type FastifyInstance,
  LogController,
  type RawReplyDefaultExpression,
  type RawRequestDefaultExpression,
  type RawServerDefault,
} from 'fastify';
import { jsonSchemaTransform, type ZodTypeProvider } from 'fastify-type-provider-zod';
import { VERSION } from '#shared/program.ts';
import { AGENT_HEADERS, MAX_WAIT_SECONDS } from '#shared/wire/protocol.ts';
import { type Access, guard } from './access/guard.ts';
import { dashboardRoutes } from './dashboard/routes.ts';
import { answerClientError, answerErrors, validator } from './errors.ts';
import type { Fleet } from './fleet.ts';
import { installRoutes } from './install/routes.ts';
import { metricsRoutes } from './operations/metrics.ts';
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
  readonly schema: unknown;
  readonly bodyLimit: number;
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
    clientErrorHandler: answerClientError,
    bodyLimit: MAX_BODY_BYTES,
    // Each body is copied by its schema, which drops such keys; searching a report's text for them is slow.
    onProtoPoisoning: 'ignore',
    onConstructorPoisoning: 'ignore',
    connectionTimeout: (MAX_WAIT_SECONDS + 60) * 1000,
    trustProxy: behindProxy && ((_address: string, hop: number) => hop === 0),
    routerOptions: { maxParamLength: 1000 },
  }) as unknown as App;
  const routes: RouteEntry[] = [];
  app.addHook('onRoute', ({ method, url, config, schema, bodyLimit = MAX_BODY_BYTES }) => {
    for (const each of [method].flat())
      routes.push({ method: each, url, access: config?.access, page: config?.page ?? false, schema, bodyLimit });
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
  app.addHook('onRequest', (request, reply, done) => {
    // Commands know a Towline server by this.
    if (request.url.startsWith(API)) reply.header(AGENT_HEADERS.version, VERSION);
    done();
  });
  guard(app, fleet);
  answerErrors(app);
  for (const add of ROUTES) add(app, fleet);
  return { app, routes };
}
