import type { ContentIndex } from '#shared/wire/content.ts';
import type { PlanJob } from '#shared/wire/manifest.ts';
import type { PlanResult } from '#shared/wire/report.ts';
import type { Snapshot } from '#shared/wire/snapshot.ts';
import { audit } from '../access/audit.ts';
import { newId } from '../access/secrets.ts';
import type { Fleet } from '../fleet.ts';
import type { Caller } from '../hosts/caller.ts';
import { inSlices } from '../pacing.ts';
import type { ShareBody } from '../publishing/job.ts';
import { storeSnapshot } from '../publishing/publish.ts';
import { evaluateOrRefuse, revisionId, storedShare } from '../publishing/shares.ts';
import type { HostSummary } from '../routes/shapes.ts';
import type { SecretUse } from '../scope/seam.ts';
import type { Row } from '../store/tables.ts';
import { offerPlans } from './queue.ts';

export interface PlanBody {
  readonly content: ContentIndex | null;
  /** Those that a publish would newly give the host. The plan withholds them. */
  readonly secrets: readonly SecretUse[];
}

export const UNCHANGED = 'nothing changes for it';

function whySkipped({ status, pause }: HostSummary, now: ShareBody | undefined, next: PlanBody): string | null {
  if (!next.content) return 'no play matches it';
  if (next.secrets.length === 0 && JSON.stringify(next.content) === JSON.stringify(now?.content)) return UNCHANGED;
  if (status === 'never-seen' || status === 'revoked') return 'it has not joined';
  return status === 'silent' ? 'it is silent' : pause ? 'it is paused' : null;
}

interface PlanRequest {
  readonly snapshot: Snapshot;
  readonly hosts: readonly HostSummary[];
  /** How long hosts have to answer. */
  readonly seconds: number;
}

/** Asks hosts to run an unpublished project in check mode. Nothing that they run otherwise is touched. */
export async function startPlan(fleet: Fleet, actor: string, request: PlanRequest): Promise<string> {
  const { store, seal } = fleet;
  const snapshot = await storeSnapshot(fleet, request.snapshot);
  const hosts = new Map(request.hosts.map((host) => [host.host, host]));
  const present = new Map<string, ShareBody | undefined>();
  await inSlices(request.hosts, async (slice) => {
    for (const { host, target_revision } of slice)
      present.set(host, await storedShare(fleet, target_revision ?? '', host));
  });
  const held = new Map([...present].map(([host, share]) => [host, share?.secrets.map(({ name }) => name) ?? []]));
  const { shares, warnings } = await evaluateOrRefuse(fleet, {
    snapshot,
    hosts: [...hosts.keys()],
    whole: false,
    held,
  });
  const [plan, revision, now] = [newId(), revisionId(snapshot), Date.now()];
  const rows: Row<'plan_hosts'>[] = [];
  await inSlices(shares, (slice) => {
    for (const { host, body } of slice) {
      const { content, secrets }: ShareBody = JSON.parse(body);
      const next: PlanBody = { content, secrets: secrets.filter(({ name }) => !held.get(host)?.includes(name)) };
      const skipped = whySkipped(hosts.get(host) as HostSummary, present.get(host), next);
      rows.push({ plan, host, skipped, body: seal.closeJson(next, `plan ${plan} ${host}`), result: null });
    }
  });
  const asked = rows.filter(({ skipped }) => skipped === null).map(({ host }) => host);
  await store.write(async (db) => {
    const times = { created_at: now, expires_at: now + request.seconds * 1000 };
    await db
      .insertInto('plans')
      .values({ id: plan, revision, actor, ...times, warnings: JSON.stringify(warnings) })
      .execute();
    await inSlices(rows, (slice) => db.insertInto('plan_hosts').values(slice).execute());
    await offerPlans(db, asked);
    await audit(db, actor, 'plan', revision);
  });
  store.signal({ kind: 'wake', hosts: asked });
  return plan;
}

export async function planJob({ store, seal }: Fleet, { plan, name }: Caller): Promise<PlanJob | null> {
  if (plan === null) return null;
  const row = await store.db
    .selectFrom('plan_hosts')
    .innerJoin('plans', 'id', 'plan')
    .select(['revision', 'body'])
    .where('plan', '=', plan)
    .where('host', '=', name)
    .where('expires_at', '>', Date.now())
    .executeTakeFirst();
  if (!row) return null;
  const { content, secrets } = seal.openJson<PlanBody>(row.body, `plan ${plan} ${name}`);
  const job = { id: plan, revision: row.revision, withholds: secrets.length > 0 };
  return content && { ...job, content: { ...content, layers: [...content.layers] } };
}

export async function storePlanResult({ store, seal }: Fleet, host: string, answer: PlanResult): Promise<void> {
  const { plan } = answer;
  const result = seal.closeJson(answer, `plan result ${plan} ${host}`);
  const next = await store.write(async (db) => {
    await db
      .updateTable('plan_hosts')
      .set({ result })
      .where('plan', '=', plan)
      .where('host', '=', host)
      .where('skipped', 'is', null)
      .execute();
    return offerPlans(db, [host]);
  });
  store.signal({ kind: 'wake', hosts: next });
}
