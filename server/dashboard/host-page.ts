import * as z from 'zod';
import { HostName } from '#shared/wire/fields.ts';
import { revokeHosts } from '../access/enrolment.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { convergeHosts, pauseHosts, resumeHosts } from '../hosts/steering.ts';
import { factsOf } from '../queries/facts.ts';
import { canRun, findHost } from '../queries/hosts.ts';
import { listRuns } from '../queries/runs.ts';
import { notesOf } from '../queries/wording.ts';
import { ADMIN, SIGNED_IN, sendOperatorPage } from './render.ts';
import { variablesOf } from './variables.ts';

const SHOWN_RUNS = 10;
const SHORT_FACT = 100;

const Named = z.object({ host: HostName });
const Action = Named.extend({ action: z.enum(['converge', 'pause', 'resume', 'revoke']) });
/** `seconds` of 0 is for ever. */
const Form = z.object({
  reason: z.string().max(1000).default(''),
  seconds: z.coerce.number().int().min(0).max(1e9).default(0),
});

async function shownFacts(fleet: Fleet, host: string): Promise<object[]> {
  const [found] = await factsOf(fleet, [host], []);
  return Object.entries(found?.facts ?? {}).map(([name, value]) => {
    const flat = typeof value === 'string' ? value : JSON.stringify(value);
    if (flat.length <= SHORT_FACT) return { name, text: flat };
    const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
    return { name, text, long: true, summary: `${flat.slice(0, SHORT_FACT / 2)}...` };
  });
}

export function hostPage(app: App, fleet: Fleet): void {
  // A refresh is `brief`: it leaves out the facts and variables, which it does not replace.
  const schema = { params: Named, querystring: z.object({ brief: z.string().optional() }) };
  app.get('/hosts/:host', { config: SIGNED_IN, schema }, async ({ params, query: { brief }, operator }, reply) => {
    const host = await findHost(fleet, params.host);
    return sendOperatorPage(fleet, reply, 'host', {
      ...{ title: host.host, section: 'Fleet', host, brief, canRun: canRun(host) },
      enrolled: host.status !== 'never-seen' && host.status !== 'revoked',
      notes: notesOf({ ...host, failure: null, pending_handlers: [] }),
      runs: await listRuns(fleet, { hosts: [host.host], limit: SHOWN_RUNS }),
      variables: brief ? [] : await variablesOf(fleet, host, operator.role === 'admin'),
      facts: brief ? [] : await shownFacts(fleet, host.host),
    });
  });

  app.post(
    '/hosts/:host/:action',
    { config: ADMIN, schema: { params: Action, body: Form } },
    async ({ params, body, operator: { actor } }, reply) => {
      const { host } = await findHost(fleet, params.host);
      const until = body.seconds > 0 ? Date.now() + body.seconds * 1000 : null;
      if (params.action === 'pause') await pauseHosts(fleet, [host], { by: actor, reason: body.reason, until });
      else
        await { converge: convergeHosts, resume: resumeHosts, revoke: revokeHosts }[params.action](fleet, actor, [
          host,
        ]);
      return reply.redirect(`/hosts/${encodeURIComponent(host)}`, 303);
    },
  );
}
