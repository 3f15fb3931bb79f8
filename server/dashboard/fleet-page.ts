import * as z from 'zod';
import { TowlineError } from '#shared/source/error.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { runCountsSince } from '../operations/run-counts.ts';
import { overview } from '../queries/history.ts';
import { filterHosts, listHosts } from '../queries/hosts.ts';
import { FilterText, HOST_STATUSES, type HostStatus, type HostSummary, type Overview } from '../routes/shapes.ts';
import { chartOf, chartStart, PERIODS, type Period } from './chart.ts';
import { count, link, SIGNED_IN, sendOperatorPage } from './render.ts';

const PAGE_SIZE = 50;
const SHOWN_FAILURES = 10;
/** Hosts that need someone come first. */
const URGENCY: readonly HostStatus[] = ['failed', 'silent', 'waiting', 'drifted', 'paused'];
/** These get a count only when some host is in them. */
const RARE: readonly HostStatus[] = ['pending', 'unmatched', 'revoked'];

const Query = z.object({
  filter: FilterText,
  page: z.coerce.number().int().min(1).default(1),
  period: z.enum(Object.keys(PERIODS) as Period[]).optional(),
});

function hostsAre(number: number, one: string, many: string): string {
  return `${count(number)} ${number === 1 ? `host ${one}` : `hosts ${many}`}`;
}

/** The answer to "is the fleet well?". */
function verdictOf({ counts, rollout }: Overview, joined: number): { text: string; tone: string } {
  const unwell = [
    counts.failed > 0 && hostsAre(counts.failed, 'is failing', 'are failing'),
    counts.silent > 0 && hostsAre(counts.silent, 'is silent', 'are silent'),
    rollout?.state === 'halted' && 'the roll-out is halted',
  ].filter(Boolean);
  if (unwell.length > 0) return { text: unwell.join(', ').replace(/^t/, 'T'), tone: 'failed' };
  if (joined === 0) return { text: 'No host has joined yet', tone: 'quiet' };
  const well = counts.converged + counts.changed + counts.drifted;
  if (well === joined)
    return { text: joined === 1 ? 'The one host is well' : `All ${count(joined)} hosts are well`, tone: 'converged' };
  return { text: `${count(well)} of ${hostsAre(joined, 'is well', 'are well')}, and none is failing`, tone: 'waiting' };
}

interface FailureGroup {
  readonly task: string | null;
  readonly message: string;
  readonly run: number | undefined;
  readonly hosts: string[];
}

function groupFailures(hosts: readonly HostSummary[]): FailureGroup[] {
  const groups = new Map<string, FailureGroup>();
  for (const { host, status, failure, last_run } of hosts) {
    if (status !== 'failed' || !failure) continue;
    const group = groups.get(failure.signature) ?? { ...failure, run: last_run?.id, hosts: [] };
    group.hosts.push(host);
    groups.set(failure.signature, group);
  }
  return [...groups.values()].sort((a, b) => b.hosts.length - a.hosts.length);
}

/** A bare word that names no host or group is sought within the hosts' names. */
async function search(
  fleet: Fleet,
  all: HostSummary[],
  filter: string,
): Promise<{ found: HostSummary[]; filterError?: string }> {
  try {
    const found = await filterHosts(fleet, all, filter);
    const word = filter.trim().toLowerCase();
    if (found.length > 0 || !/^[\w.-]+$/.test(word)) return { found };
    return { found: all.filter(({ host }) => host.toLowerCase().includes(word)) };
  } catch (error) {
    if (!(error instanceof TowlineError)) throw error;
    return { found: [], filterError: [error.message, error.hint].filter(Boolean).join('. ') };
  }
}

export function fleetPage(app: App, fleet: Fleet): void {
  app.get('/', { config: SIGNED_IN, schema: { querystring: Query } }, async ({ query }, reply) => {
    const { filter, period = '24h' } = query;
    const all = await listHosts(fleet);
    const summary = await overview(fleet, all);
    const joined = all.length - summary.counts['never-seen'] - summary.counts.revoked;
    const { found, filterError } = await search(fleet, all, filter);
    const rank = ({ status }: HostSummary): number =>
      URGENCY.includes(status) ? URGENCY.indexOf(status) : URGENCY.length;
    const page = Math.min(query.page, Math.max(1, Math.ceil(found.length / PAGE_SIZE)));
    const [from, to] = [(page - 1) * PAGE_SIZE, Math.min(page * PAGE_SIZE, found.length)];
    const turned = (by: number): string => `${link('/', { ...query, page: page + by })}#hosts`;
    const failures = groupFailures(all);
    const start = chartStart(period, Date.now());
    return sendOperatorPage(fleet, reply, 'fleet', {
      ...{ title: 'Fleet', section: 'Fleet', ...summary, filter, filterError, joined, size: all.length },
      verdict: verdictOf(summary, joined),
      tiles: HOST_STATUSES.map((status) => ({ status, count: summary.counts[status] })).filter(
        (tile) => tile.count > 0 || !RARE.includes(tile.status),
      ),
      failures: failures.slice(0, SHOWN_FAILURES),
      moreFailures: Math.max(0, failures.length - SHOWN_FAILURES),
      chart: chartOf(period, start, await runCountsSince(fleet, start)),
      periods: Object.keys(PERIODS).map((name) => ({
        name,
        current: name === period,
        url: link('/', { filter, period: name }),
      })),
      hosts: found.toSorted((a, b) => rank(a) - rank(b)).slice(from, to),
      paging: {
        from: from + 1,
        to,
        of: found.length,
        previous: page > 1 && turned(-1),
        next: to < found.length && turned(1),
      },
    });
  });
}
