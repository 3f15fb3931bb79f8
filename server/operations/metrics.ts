import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { overview } from '../queries/history.ts';
import { listHosts } from '../queries/hosts.ts';
import { HOST_FLAGS, RUN_STATUSES } from '../routes/shapes.ts';
import { runProgress } from './run-counts.ts';

/** These come from the database, so every replica gives the same. None has a label for each host. */
async function fleetMetrics(fleet: Fleet): Promise<Registry> {
  const registers = [new Registry()];
  const gauge = (name: string, help: string, label: string, values: Iterable<readonly [string, number]>): void => {
    const metric = new Gauge({ name, help, labelNames: [label], registers });
    for (const [key, value] of values) metric.set({ [label]: key }, value);
  };
  const hosts = await listHosts(fleet);
  const { counts, rollout, refused } = await overview(fleet, hosts);
  const flagged = HOST_FLAGS.map((flag) => [flag, hosts.filter(({ flags }) => flags.includes(flag)).length] as const);
  const states = ['rolling', 'halted', 'complete'].map((state) => [state, Number(rollout?.state === state)] as const);
  gauge('towline_hosts', 'Hosts by status.', 'status', Object.entries(counts));
  gauge('towline_hosts_flagged', 'Hosts that carry a flag.', 'flag', flagged);
  gauge('towline_rollout', '1 for the state of the current roll-out.', 'state', states);
  gauge(
    'towline_rollout_hosts',
    'Hosts of the current roll-out by state.',
    'state',
    Object.entries(rollout?.hosts ?? {}),
  );
  new Gauge({ name: 'towline_publish_refused', help: '1 if the last publish was refused.', registers }).set(
    refused ? 1 : 0,
  );
  new Gauge({ name: 'towline_write_backlog', help: 'Writes that wait in this replica.', registers }).set(
    fleet.store.backlog,
  );
  const runs = new Counter({ name: 'towline_runs_total', help: 'Runs by status.', labelNames: ['status'], registers });
  const { totals } = await runProgress(fleet, fleet.store.db);
  for (const status of RUN_STATUSES) runs.inc({ status }, totals[status] ?? 0);
  return registers[0] as Registry;
}

export function metricsRoutes(app: App, fleet: Fleet): void {
  let ofProcess: Registry | undefined;
  app.get('/metrics', { config: { access: 'read-only' } }, async (_request, reply) => {
    // Watching the event loop has a cost, which a server that nobody scrapes need not pay.
    if (!ofProcess) {
      ofProcess = new Registry();
      collectDefaultMetrics({ register: ofProcess });
    }
    const all = Registry.merge([await fleetMetrics(fleet), ofProcess]);
    return reply.type(all.contentType).send(await all.metrics());
  });
}
