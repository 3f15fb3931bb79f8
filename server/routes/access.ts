import * as z from 'zod';
import { Count, HostName, Id } from '#shared/wire/fields.ts';
import { invite, withdrawInvitation } from '../access/enrolment.ts';
import { addOperator, openSession, removeOperator } from '../access/operators.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { installLine } from '../install/script.ts';
import { listAudit } from '../queries/history.ts';
import { API, operation } from './operation.ts';
import { AuditEntry, moment, NewestFirst, pageOf } from './shapes.ts';

const Seconds = Count.min(1).max(1e9);
const Role = z.enum(['admin', 'read-only']);
const OperatorName = z
  .string()
  .regex(/^[\w.@+-]{1,64}$/, "an operator's name has up to 64 letters, digits and marks from _.@+-");
const Nothing = z.object({});

const InvitationRequest = z.object({
  host: HostName,
  uses: Count.min(1).max(1e6).optional(),
  seconds: Seconds.default(86_400),
});
const InvitationAnswer = z.object({ id: z.string(), join: z.string(), install: z.string(), expires_at: z.string() });
export type InvitationAnswer = z.infer<typeof InvitationAnswer>;

const Tokens = z.object({
  operators: z.array(z.object({ name: z.string(), role: Role, expires_at: z.string().nullable() })),
  join_strings: z.array(
    z.object({ id: z.string(), host: z.string(), remaining: z.int(), by: z.string(), expires_at: z.string() }),
  ),
});
export type Tokens = z.infer<typeof Tokens>;

/** Join strings, operators, keys and the audit log. */
export function accessRoutes(app: App, fleet: Fleet): void {
  const { store, keys } = fleet;

  app.post(
    `${API}/join-strings`,
    operation('admin', 'Make a join string', { body: InvitationRequest }, InvitationAnswer),
    async ({ body, operator }) => {
      const { id, join, expiresAt } = await invite(fleet, operator.actor, body);
      return { id, join, install: installLine(fleet, join), expires_at: moment(expiresAt) };
    },
  );
  app.delete(
    `${API}/join-strings/:id`,
    operation('admin', 'Withdraw a join string', { params: z.object({ id: Id }) }, Nothing),
    async ({ params, operator }) => {
      await withdrawInvitation(fleet, operator.actor, params.id);
      return {};
    },
  );

  const NewOperator = z.object({ name: OperatorName, role: Role, seconds: Seconds.optional() });
  app.post(
    `${API}/operators`,
    operation('admin', "Make an operator's token", { body: NewOperator }, z.object({ token: z.string() })),
    async ({ body, operator }) => ({
      token: await addOperator(fleet, operator.actor, body),
    }),
  );
  app.delete(
    `${API}/operators/:name`,
    operation('admin', "Withdraw an operator's token", { params: z.object({ name: OperatorName }) }, Nothing),
    async ({ params, operator }) => {
      await removeOperator(fleet, operator.actor, params.name);
      return {};
    },
  );
  app.get(`${API}/tokens`, operation('admin', 'List operators and usable join strings', {}, Tokens), async () => {
    const operators = await store.db
      .selectFrom('operators')
      .select(['name', 'role', 'expires_at'])
      .orderBy('name')
      .execute();
    const invitations = await store.db
      .selectFrom('invitations')
      .select(['id', 'host', 'remaining', 'actor as by', 'expires_at'])
      .where('remaining', '>', 0)
      .where('expires_at', '>', Date.now())
      .orderBy('expires_at')
      .execute();
    return {
      operators: operators.map((row) => ({ ...row, expires_at: moment(row.expires_at) })),
      join_strings: invitations.map((row) => ({ ...row, expires_at: moment(row.expires_at) })),
    };
  });

  app.get(
    `${API}/me`,
    operation('read-only', 'Tell whose token this is', {}, z.object({ name: z.string(), role: Role })),
    async ({ operator }) => ({
      name: operator.name,
      role: operator.role,
    }),
  );
  app.post(
    `${API}/sign-in-links`,
    operation('read-only', 'Make a link that signs in to the dashboard once', {}, z.object({ url: z.string() })),
    async ({ operator }) => ({
      url: `${fleet.url}/login?code=${await openSession(fleet, operator, 'link')}`,
    }),
  );

  app.post(
    `${API}/keys/rotate`,
    operation('admin', 'Replace the signing key and the CA', {}, z.object({ serial: z.int() })),
    async ({ operator }) => {
      const serial = await keys.rotate(operator.actor);
      // What is handed out next pins the new CA. The rotation stands even if this fails, and the log then tells why.
      await fleet.takeKeys().catch(() => {});
      return { serial };
    },
  );
  app.get(
    `${API}/audit`,
    operation('read-only', 'List who did what, newest first', { querystring: NewestFirst }, pageOf(AuditEntry)),
    ({ query }) => listAudit(fleet, query),
  );
}
