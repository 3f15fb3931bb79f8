import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FastifyRequest } from 'fastify';
import * as z from 'zod';
import { VERSION } from '#shared/program.ts';
import { JoinRequest, NewCredential } from '#shared/wire/enrolment.ts';
import { Hash } from '#shared/wire/fields.ts';
import { type ManifestAnswer, ManifestQuery } from '#shared/wire/manifest.ts';
import { AGENT_HEADERS, AGENT_ROUTES, MAX_FACTS_BYTES, MAX_REPORT_BYTES } from '#shared/wire/protocol.ts';
import { FactsReport, LeaseRequest, LocalPause, PlanResult, Progress, Report } from '#shared/wire/report.ts';
import { join, offerCredential } from '../access/enrolment.ts';
import { bearerOf, header, noteCall, unknownAgent } from '../access/guard.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { callerOf } from '../hosts/caller.ts';
import { giveLeaseBack, takeLease } from '../hosts/leases.ts';
import { mayFetch, nextManifest } from '../hosts/manifest.ts';
import type { Poll } from '../hosts/polls.ts';
import { noteLocalPause } from '../hosts/steering.ts';
import { storePlanResult } from '../plans/jobs.ts';
import { Refusal } from '../refusal.ts';
import { storeFacts } from '../reports/reported.ts';
import { storeProgress, storeReport } from '../reports/runs.ts';
import { currentRollout } from '../rollouts/current.ts';

/** Less than an agent waits for any answer. */
const FIRST_SLOT_MS = 10_000;
const ASK_AGAIN_MS = 100;

/**
 * A long poll is woken when it gets a slot, but `agent once` asks only now. If that host has no revision at all, it
 * waits a little for the wave before it, rather than leave with nothing.
 */
async function askForSlot(fleet: Fleet, request: FastifyRequest, { wait }: ManifestQuery): Promise<void> {
  const deadline = Date.now() + FIRST_SLOT_MS;
  while ((await currentRollout(fleet.store.db))?.state === 'rolling') {
    if (wait > 0) return fleet.background(fleet.stepRollout());
    await fleet.stepRollout();
    const caller = await callerOf(fleet, bearerOf(request));
    if (caller?.state !== 'pending' || caller.revision !== null || caller.pause !== null || Date.now() > deadline)
      return;
    await sleep(ASK_AGAIN_MS);
  }
}

async function awaitManifest(
  fleet: Fleet,
  request: FastifyRequest,
  query: ManifestQuery,
  poll: Poll,
): Promise<ManifestAnswer | undefined> {
  const pending = request.caller.state === 'pending';
  if (pending) await askForSlot(fleet, request, query);
  // What changed between the guard's look and the poll's opening woke nobody.
  for (let stale = pending || poll.wakesBefore !== request.wakesBefore; ; stale = true) {
    const caller = stale ? await callerOf(fleet, bearerOf(request)) : request.caller;
    if (!caller) throw unknownAgent();
    const answer = await nextManifest(fleet, caller, query);
    if (typeof answer === 'object') return answer;
    if (answer === 'unchanged' && !(await poll.woken())) return undefined;
  }
}

/** The agents' protocol, as shared/wire/protocol.ts describes it. */
export function agentRoutes(app: App, fleet: Fleet): void {
  const route = <Schema extends object>(
    schema: Schema,
    bodyLimit?: number,
  ): { config: { access: 'agent' }; schema: Schema; bodyLimit?: number } => ({
    config: { access: 'agent' },
    schema,
    bodyLimit,
  });

  app.post(AGENT_ROUTES.join, { config: { access: 'open' }, schema: { body: JoinRequest } }, ({ body }) =>
    join(fleet, body),
  );

  app.get(AGENT_ROUTES.manifest, route({ querystring: ManifestQuery }), async (request, reply) => {
    const { caller, query } = request;
    const answer = await fleet.polls.during(caller.name, query.wait, async (poll) => {
      reply.raw.once('close', () => poll.end());
      await noteCall(fleet, request, query.wait);
      return awaitManifest(fleet, request, query, poll);
    });
    reply.header(AGENT_HEADERS.version, VERSION);
    return answer ?? reply.code(304).send();
  });

  app.get(`${AGENT_ROUTES.blobs}/:hash`, route({ params: z.object({ hash: Hash }) }), async (request, reply) => {
    const { hash } = request.params;
    if (!(await mayFetch(fleet, request.caller, hash)))
      throw new Refusal(404, "That file is not in this host's manifest");
    const { size, head, chunks } = await fleet.blobs.open(hash);
    // Only the form that resumes a download is honoured; a server may answer any other with the whole.
    const asked = Number(/^bytes=(\d{1,15})-$/.exec(request.headers.range ?? '')?.[1]);
    const from = asked < size ? asked : 0;
    if (from > 0) reply.code(206).header('content-range', `bytes ${from}-${size - 1}/${size}`);
    reply.type('application/octet-stream').header('content-length', size - from);
    return head.length === size ? head.subarray(from) : Readable.from(chunks(from), { objectMode: false });
  });

  app.post(AGENT_ROUTES.reports, route({ body: Report }, MAX_REPORT_BYTES), async (request, reply) => {
    const { caller, body } = request;
    const clock = header(request, AGENT_HEADERS.clock, /^\d{1,15}$/);
    await storeReport(fleet, caller, body, clock ? Date.now() - Number(clock) : 0);
    return reply.code(204).send();
  });

  app.put(AGENT_ROUTES.facts, route({ body: FactsReport }, MAX_FACTS_BYTES), async ({ caller, body }, reply) => {
    await storeFacts(fleet, caller.name, body.facts);
    return reply.code(204).send();
  });

  app.post(AGENT_ROUTES.progress, route({ body: Progress }), async (request) => {
    await noteCall(fleet, request);
    return { wanted: await storeProgress(fleet, request.caller.name, request.body) };
  });

  app.post(AGENT_ROUTES.leases, route({ body: LeaseRequest }), async (request) => {
    await noteCall(fleet, request);
    return takeLease(fleet, request.caller.name, request.body);
  });

  app.delete(AGENT_ROUTES.leases, route({ body: LeaseRequest }), async ({ caller, body }, reply) => {
    await giveLeaseBack(fleet, caller.name, body);
    return reply.code(204).send();
  });

  app.post(AGENT_ROUTES.plans, route({ body: PlanResult }, MAX_REPORT_BYTES), async ({ caller, body }, reply) => {
    await storePlanResult(fleet, caller.name, body);
    return reply.code(204).send();
  });

  app.put(AGENT_ROUTES.credential, route({ body: NewCredential }), async ({ caller, body }, reply) => {
    await offerCredential(fleet, caller.name, body.credential);
    return reply.code(204).send();
  });

  app.put(AGENT_ROUTES.pause, route({ body: LocalPause }), async ({ caller, body }, reply) => {
    await noteLocalPause(fleet, caller.name, body.pause);
    return reply.code(204).send();
  });
}
