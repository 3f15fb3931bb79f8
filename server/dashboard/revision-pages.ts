import * as z from 'zod';
import { Id } from '#shared/wire/fields.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { planView } from '../plans/summary.ts';
import { rollBack } from '../publishing/publish.ts';
import { listRollouts } from '../queries/history.ts';
import { PLAN_SECTIONS } from '../queries/wording.ts';
import { currentRollout } from '../rollouts/current.ts';
import { moment, NewestFirst } from '../routes/shapes.ts';
import { ADMIN, SIGNED_IN, sendOperatorPage } from './render.ts';

const PAGE_SIZE = 20;
const SHOWN_PLANS = 10;
const section = 'Revisions';

export function revisionPages(app: App, fleet: Fleet): void {
  const { db } = fleet.store;
  app.get('/revisions', { config: SIGNED_IN, schema: { querystring: NewestFirst } }, async ({ query }, reply) => {
    const plans = await db.selectFrom('plans').selectAll().orderBy('created_at', 'desc').limit(SHOWN_PLANS).execute();
    return sendOperatorPage(fleet, reply, 'revisions', {
      ...{ title: section, section, current: await currentRollout(db) },
      rollouts: await listRollouts(fleet, { ...query, limit: PAGE_SIZE }),
      kept: (await db.selectFrom('revisions').select('id').execute()).map(({ id }) => id),
      plans: plans.map((plan) => ({ ...plan, at: moment(plan.created_at) })),
    });
  });

  const rollback = { config: ADMIN, schema: { params: z.object({ revision: z.string().regex(/^[0-9a-f]{12}$/) }) } };
  app.get('/revisions/:revision/rollback', rollback, ({ params }, reply) =>
    sendOperatorPage(fleet, reply, 'rollback', { title: 'Roll back', section, ...params }),
  );
  app.post('/revisions/:revision/rollback', rollback, async ({ params, operator }, reply) => {
    await rollBack(fleet, operator.actor, params.revision);
    return reply.redirect('/revisions', 303);
  });

  app.get('/plans/:id', { config: ADMIN, schema: { params: z.object({ id: Id }) } }, async ({ params }, reply) => {
    const plan = await planView(fleet, params.id);
    const sections = [...PLAN_SECTIONS, ['unchanged', 'Hosts that it does not concern']]
      .map(([kind, title]) => ({ title, entries: plan.entries.filter((entry) => entry.kind === kind) }))
      .filter(({ entries }) => entries.length > 0);
    return sendOperatorPage(fleet, reply, 'plan', { title: 'Plan', section, plan, sections });
  });
}
