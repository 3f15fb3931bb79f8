import type { FastifyReply } from 'fastify';
import nunjucks from 'nunjucks';
import * as z from 'zod';
import { csrfToken, SESSION_COOKIE } from '../access/guard.ts';
import { closeSession, openSession, operatorOfSession, operatorOfToken } from '../access/operators.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { overview } from '../queries/history.ts';
import { listHosts } from '../queries/hosts.ts';
import { Refusal } from '../refusal.ts';
import { FilterText } from '../routes/shapes.ts';
import { STYLES, TEMPLATES } from './templates.ts';

const SHOWN_HOSTS = 200;
const POLICY = "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

const templates = new nunjucks.Environment(
  { getSource: (name: string) => ({ src: TEMPLATES[name] as string, path: name, noCache: false }) },
  { autoescape: true },
);

export function sendPage(reply: FastifyReply, template: string, context: object): FastifyReply {
  return reply
    .type('text/html; charset=utf-8')
    .headers({
      'content-security-policy': POLICY,
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
    })
    .send(templates.render(template, context));
}

export function dashboardRoutes(app: App, fleet: Fleet): void {
  const open = { access: 'open', page: true } as const;
  const signedIn = { access: 'read-only', page: true } as const;
  const Secret = z.string().max(200).optional();

  app.get('/styles.css', { config: open }, (_request, reply) => reply.type('text/css').send(STYLES));

  // A link is used by the form that it shows, so that a program which only previews it does not use it up.
  app.get('/login', { config: open, schema: { querystring: z.object({ code: Secret }) } }, ({ query }, reply) =>
    sendPage(reply, 'login', query),
  );

  app.post(
    '/login',
    { config: open, schema: { body: z.object({ token: Secret, code: Secret }) } },
    async ({ body, protocol }, reply) => {
      const operator = await (body.code
        ? operatorOfSession(fleet, body.code, 'link')
        : operatorOfToken(fleet, body.token ?? ''));
      if (!operator)
        throw new Refusal(
          401,
          body.code ? 'This link has been used, or has expired' : 'This token is unknown or has expired',
        );
      const cookie = {
        path: '/',
        httpOnly: true,
        sameSite: 'strict',
        secure: protocol === 'https' || fleet.url.startsWith('https:'),
      } as const;
      return reply.setCookie(SESSION_COOKIE, await openSession(fleet, operator, 'session'), cookie).redirect('/', 303);
    },
  );

  app.post('/logout', { config: signedIn }, async ({ cookies }, reply) => {
    await closeSession(fleet, cookies[SESSION_COOKIE] ?? '');
    return reply.clearCookie(SESSION_COOKIE).redirect('/login', 303);
  });

  app.get(
    '/',
    { config: signedIn, schema: { querystring: z.object({ filter: FilterText }) } },
    async (request, reply) => {
      const hosts = await listHosts(fleet, request.query.filter);
      return sendPage(reply, 'fleet', {
        ...(await overview(fleet, hosts)),
        ...{ hosts: hosts.slice(0, SHOWN_HOSTS), total: hosts.length, filter: request.query.filter },
        ...{ operator: request.operator.name, csrf: csrfToken(fleet, request) },
      });
    },
  );
}
