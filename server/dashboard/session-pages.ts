import * as z from 'zod';
import { SESSION_COOKIE } from '../access/guard.ts';
import { closeSession, openSession, operatorOfSession, operatorOfToken } from '../access/operators.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { Refusal } from '../refusal.ts';
import { OPEN, SIGNED_IN, sendPage } from './render.ts';

const Secret = z.string().max(200).optional();

export function sessionPages(app: App, fleet: Fleet): void {
  // A link is used by the form that it shows, so that a program which only previews it does not use it up.
  app.get('/login', { config: OPEN, schema: { querystring: z.object({ code: Secret }) } }, ({ query }, reply) =>
    sendPage(reply, 'login', { title: 'Sign in', ...query }),
  );

  app.post(
    '/login',
    { config: OPEN, schema: { body: z.object({ token: Secret, code: Secret }) } },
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

  app.post('/logout', { config: SIGNED_IN }, async ({ cookies }, reply) => {
    await closeSession(fleet, cookies[SESSION_COOKIE] ?? '');
    return reply.clearCookie(SESSION_COOKIE).redirect('/login', 303);
  });
}
