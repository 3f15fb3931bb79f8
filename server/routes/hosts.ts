import * as z from 'zod';
import { Count, HostName, Id } from '#shared/wire/fields.ts';
import { revokeHosts } from '../access/enrolment.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { askForNewCredentials, convergeHosts, pauseHosts, resumeHosts } from '../hosts/steering.ts';
import { factsOf } from '../queries/facts.ts';
import { overview } from '../queries/history.ts';
import { canRun, findHost, listHosts, selectHosts, watchConverge } from '../queries/hosts.ts';
import { findRun, searchRuns } from '../queries/runs.ts';
import { API, operation } from './operation.ts';
import {
  ByName,
  FilterText,
  HostFacts,
  HostSummary,
  NewestFirst,
  Numbered,
  Overview,
  type Page,
  pageOf,
  RUN_STATUSES,
  RunDetail,
  RunSummary,
  Since,
  Steered,
  toPage,
  Watched,
} from './shapes.ts';

const HostQuery = ByName.extend({ filter: FilterText });
const FactQuery = HostQuery.extend({
  names: z
    .string()
    .max(2000)
    .regex(/^\P{C}*$/u, "a fact's name has no control character")
    .default('')
    .describe('Facts parted by commas, such as default_ipv4.address.'),
});
const RunQuery = NewestFirst.extend({ filter: FilterText, status: z.enum(RUN_STATUSES).optional() });
/** An empty filter would match every host, which an action must be told in so many words. */
const Selection = z.object({ filter: z.string().trim().min(1) });
const PauseRequest = Selection.extend({
  reason: z.string().max(1000).default(''),
  seconds: Count.max(1e9).nullable().default(null),
});

const Asked = Steered.extend({ id: z.string(), skipped: z.array(HostSummary) });
export type Asked = z.infer<typeof Asked>;

function names(hosts: readonly HostSummary[]): string[] {
  return hosts.map(({ host }) => host);
}

/** Reading hosts, their facts and their runs. */
export function queryRoutes(app: App, fleet: Fleet): void {
  async function page({ filter, after, limit }: z.infer<typeof HostQuery>): Promise<Page<HostSummary>> {
    const hosts = await listHosts(fleet, filter);
    return toPage(after === undefined ? hosts : hosts.filter(({ host }) => host > after), limit, ({ host }) => host);
  }

  app.get(
    `${API}/fleet`,
    operation('read-only', 'Count hosts by status, and show the roll-out', {}, Overview),
    async () => overview(fleet, await listHosts(fleet)),
  );
  app.get(
    `${API}/hosts`,
    operation('read-only', 'List hosts', { querystring: HostQuery }, pageOf(HostSummary)),
    ({ query }) => page(query),
  );
  app.get(
    `${API}/hosts/:host`,
    operation('read-only', 'Show one host', { params: z.object({ host: HostName }) }, HostSummary),
    ({ params }) => findHost(fleet, params.host),
  );
  app.get(
    `${API}/facts`,
    operation('read-only', "List hosts' facts", { querystring: FactQuery }, pageOf(HostFacts)),
    async ({ query }) => {
      const { items, next } = await page(query);
      return { items: await factsOf(fleet, names(items), query.names.split(',').filter(Boolean)), next };
    },
  );
  app.get(
    `${API}/runs`,
    operation('read-only', 'List runs, newest first', { querystring: RunQuery }, pageOf(RunSummary)),
    ({ query }) => searchRuns(fleet, query),
  );
  app.get(
    `${API}/runs/:id`,
    operation('read-only', 'Show one run with its tasks', { params: Numbered }, RunDetail),
    ({ params }) => findRun(fleet, params.id),
  );
}

/** Acting on the hosts that a filter selects. */
export function steeringRoutes(app: App, fleet: Fleet): void {
  app.post(
    `${API}/converges`,
    operation('admin', 'Make hosts run now', { body: Selection }, Asked),
    async ({ body, operator }) => {
      const selected = await selectHosts(fleet, body.filter);
      const hosts = names(selected.filter(canRun));
      return {
        id: await convergeHosts(fleet, operator.actor, hosts),
        hosts,
        skipped: selected.filter((host) => !canRun(host)),
      };
    },
  );
  app.get(
    `${API}/converges/:id`,
    operation('read-only', 'Follow a converge', { params: z.object({ id: Id }), querystring: Since }, Watched),
    ({ params, query }) => watchConverge(fleet, params.id, query.since),
  );
  app.post(
    `${API}/pause`,
    operation('admin', 'Stop hosts from running', { body: PauseRequest }, Steered),
    async ({ body, operator }) => {
      const hosts = names(await selectHosts(fleet, body.filter));
      await pauseHosts(fleet, hosts, {
        by: operator.actor,
        reason: body.reason,
        until: body.seconds === null ? null : Date.now() + body.seconds * 1000,
      });
      return { hosts };
    },
  );
  const actions = [
    ['resume', 'Lift a pause that was made centrally', resumeHosts],
    ['revoke', "Withdraw hosts' credentials", revokeHosts],
    ['rotate', 'Have hosts replace their credentials', askForNewCredentials],
  ] as const;
  for (const [name, summary, act] of actions) {
    app.post(
      `${API}/${name}`,
      operation('admin', summary, { body: Selection }, Steered),
      async ({ body, operator }) => {
        const hosts = names(await selectHosts(fleet, body.filter));
        await act(fleet, operator.actor, hosts);
        return { hosts };
      },
    );
  }
}
