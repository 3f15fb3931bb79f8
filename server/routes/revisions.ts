import type { Readable } from 'node:stream';
import * as z from 'zod';
import { printable } from '#shared/text/printable.ts';
import { Count, Hash, Id } from '#shared/wire/fields.ts';
import { MAX_PROJECT_FILES, MAX_SNAPSHOT_MEBIBYTES, Snapshot } from '#shared/wire/snapshot.ts';
import { header } from '../access/guard.ts';
import type { App } from '../app.ts';
import type { Fleet } from '../fleet.ts';
import { startPlan } from '../plans/jobs.ts';
import { planView } from '../plans/summary.ts';
import { answerWebhook, follow, following, unfollow } from '../publishing/following.ts';
import { type Published, publish, rollBack } from '../publishing/publish.ts';
import { findRollout, listRollouts } from '../queries/history.ts';
import { listHosts, selectHosts, watchRollout } from '../queries/hosts.ts';
import { Refusal } from '../refusal.ts';
import { API, operation } from './operation.ts';
import { FilterText, NewestFirst, Numbered, PlanView, pageOf, RolloutView, Since, Watched } from './shapes.ts';

const WEBHOOK = '/hooks/git';
/** GitHub's own limit is 25 MB, for a push of thousands of commits; such a push is still found by the next poll. */
const MAX_WEBHOOK_BYTES = 2 ** 20;

const Words = z.array(z.string()).default([]);
const Hashes = z.object({ hashes: z.array(Hash).max(MAX_PROJECT_FILES) });
const PublishRequest = z.object({ snapshot: Snapshot, source: z.string().max(1000), all: z.boolean().default(false) });
const FollowRequest = z.object({
  url: z
    .string()
    .min(1)
    .max(2000)
    .regex(/^[^\s\p{C}-][^\p{C}]*$/u),
  branch: z
    .string()
    .regex(/^[^\s\p{C}~^:?*[\\]{1,255}$/u)
    .optional(),
  seconds: Count.max(1e7).default(60),
  choices: z
    .object({ playbooks: Words, inventories: Words, extraVariables: Words, tags: Words, skipTags: Words })
    .prefault({}),
  all: z.boolean().default(false),
});
const PlanRequest = z.object({
  snapshot: Snapshot,
  filter: FilterText,
  seconds: Count.min(1).max(3600, "a plan's --timeout may be at most 1h").default(120),
});

const PublishAnswer = z.object({ rollout: RolloutView, unchanged: z.boolean() });
const FollowAnswer = PublishAnswer.extend({ webhook: z.object({ url: z.string(), secret: z.string() }) });
export type PublishAnswer = z.infer<typeof PublishAnswer>;
export type FollowAnswer = z.infer<typeof FollowAnswer>;

/** Publishing, planning and rolling back. */
export function revisionRoutes(app: App, fleet: Fleet): void {
  const large = { bodyLimit: MAX_SNAPSHOT_MEBIBYTES * 2 ** 20 };
  async function answer({ rollout, unchanged, warnings }: Published): Promise<PublishAnswer> {
    return { rollout: { ...(await findRollout(fleet, rollout)), warnings: [...warnings] }, unchanged };
  }

  app.post(
    `${API}/blobs/missing`,
    { ...large, ...operation('admin', 'Tell which files the server lacks', { body: Hashes }, Hashes) },
    async ({ body }) => ({
      hashes: await fleet.blobs.missing(body.hashes),
    }),
  );
  app.register(async (streamed: App) => {
    streamed.removeAllContentTypeParsers();
    streamed.addContentTypeParser('*', (_request, payload, done) => done(null, payload));
    const options = operation(
      'admin',
      "Send a file's content, by its SHA-256",
      { params: z.object({ hash: Hash }) },
      z.object({}),
    );
    streamed.put(`${API}/blobs/:hash`, options, async ({ params, body }) => {
      await fleet.blobs.receive(params.hash, (body as Readable | undefined) ?? []);
      return {};
    });
  });

  app.post(
    `${API}/rollouts`,
    { ...large, ...operation('admin', 'Publish a snapshot', { body: PublishRequest }, PublishAnswer) },
    async ({ body, operator }) =>
      answer(await publish(fleet, body.snapshot, { actor: operator.actor, source: printable(body.source) }, body.all)),
  );
  app.get(
    `${API}/rollouts`,
    operation('read-only', 'List publishes and rollbacks', { querystring: NewestFirst }, pageOf(RolloutView)),
    ({ query }) => listRollouts(fleet, query),
  );
  app.get(
    `${API}/rollouts/:id`,
    operation('read-only', 'Follow a roll-out', { params: Numbered }, RolloutView),
    ({ params }) => findRollout(fleet, params.id),
  );
  app.get(
    `${API}/rollouts/:id/hosts`,
    operation('read-only', "Follow a roll-out's runs", { params: Numbered, querystring: Since }, Watched),
    async ({ params, query }) => watchRollout(fleet, await findRollout(fleet, params.id), query.since),
  );
  const RollbackRequest = z.object({
    revision: z
      .string()
      .regex(/^[0-9a-f]{4,12}$/, 'a revision is 4 to 12 hexadecimal digits')
      .optional(),
  });
  app.post(
    `${API}/rollback`,
    operation('admin', 'Return to an earlier revision', { body: RollbackRequest }, RolloutView),
    async ({ body, operator }) => findRollout(fleet, await rollBack(fleet, operator.actor, body.revision)),
  );

  app.post(
    `${API}/plans`,
    { ...large, ...operation('admin', 'Have hosts try a snapshot in check mode', { body: PlanRequest }, PlanView) },
    async ({ body, operator }) => {
      const hosts = await (body.filter.trim() ? selectHosts : listHosts)(fleet, body.filter);
      return planView(fleet, await startPlan(fleet, operator.actor, { ...body, hosts }));
    },
  );
  app.get(
    `${API}/plans/:id`,
    operation('admin', 'Show a plan', { params: z.object({ id: Id }) }, PlanView),
    ({ params }) => planView(fleet, params.id),
  );

  app.put(
    `${API}/git`,
    operation('admin', 'Publish a git branch, and each new commit of it', { body: FollowRequest }, FollowAnswer),
    async ({ body, operator }) => {
      const { all, ...source } = body;
      const published = await answer(await follow(fleet, operator.actor, source, all));
      return {
        ...published,
        webhook: { url: fleet.url + WEBHOOK, secret: (await following(fleet))?.webhookSecret ?? '' },
      };
    },
  );
  app.delete(`${API}/git`, operation('admin', 'Stop following the branch', {}, z.object({})), async ({ operator }) => {
    await unfollow(fleet, operator.actor);
    return {};
  });
  app.register(async (raw: App) => {
    raw.removeAllContentTypeParsers();
    raw.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
    raw.post(WEBHOOK, { config: { access: 'open' }, bodyLimit: MAX_WEBHOOK_BYTES }, async (request, reply) => {
      const [signature = '', token = ''] = ['x-hub-signature-256', 'x-gitlab-token'].map((name) =>
        header(request, name, /./),
      );
      const body = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
      if (!(await answerWebhook(fleet, body, signature, token)))
        throw new Refusal(401, "The webhook's signature is wrong");
      return reply.code(202).send();
    });
  });
}
