import * as z from 'zod';
import { failedTaskIndex } from '#shared/wire/failed-task.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { findRun, searchRuns } from '../queries/runs.ts';
import { FilterText, NewestFirst, Numbered, RUN_STATUSES } from '../routes/shapes.ts';
import { link, SIGNED_IN, sendOperatorPage } from './render.ts';

const PAGE_SIZE = 50;

const Query = z.object({
  filter: FilterText,
  status: z.enum(['', ...RUN_STATUSES]).default(''),
  after: NewestFirst.shape.after,
});

export function runPages(app: App, fleet: Fleet): void {
  app.get('/runs', { config: SIGNED_IN, schema: { querystring: Query } }, async ({ query }, reply) => {
    const { filter, status, after } = query;
    const runs = await searchRuns(fleet, { filter, status: status || undefined, after, limit: PAGE_SIZE });
    const older = runs.next && link('/runs', { ...query, after: runs.next });
    return sendOperatorPage(fleet, reply, 'runs', {
      title: 'Runs',
      section: 'Runs',
      ...query,
      runs,
      older,
      statuses: RUN_STATUSES,
    });
  });

  const schema = { params: Numbered, querystring: z.object({ notable: z.string().optional() }) };
  app.get('/runs/:id', { config: SIGNED_IN, schema }, async ({ params, query: { notable } }, reply) => {
    const run = await findRun(fleet, params.id);
    const tasks = run.tasks.map((task, index) => ({ ...task, index }));
    return sendOperatorPage(fleet, reply, 'run', {
      ...{ title: `Run ${run.id} on ${run.host}`, section: 'Runs', run, notable },
      tasks: notable ? tasks.filter(({ status }) => status !== 'ok' && status !== 'skipped') : tasks,
      failure: failedTaskIndex(run.tasks),
    });
  });
}
