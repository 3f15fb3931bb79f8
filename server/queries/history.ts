import { VERSION } from '#shared/program.ts';
import type { Fleet } from '../fleet.ts';
import { following } from '../publishing/following.ts';
import { withoutCredentials } from '../publishing/git.ts';
import { Refusal } from '../refusal.ts';
import { currentRollout } from '../rollouts/current.ts';
import { NO_HOSTS } from '../rollouts/step.ts';
import { waveName } from '../rollouts/waves.ts';
import {
  type AuditEntry,
  type HostSummary,
  moment,
  type NewestFirst,
  type Overview,
  type Page,
  type RolloutView,
  toPage,
} from '../routes/shapes.ts';
import { countByStatus } from './hosts.ts';

/** Publishes, refusals and rollbacks. */
export async function listRollouts(
  { store }: Fleet,
  { after = Number.MAX_SAFE_INTEGER, limit }: NewestFirst,
): Promise<Page<RolloutView>> {
  const rows = await store.db
    .selectFrom('rollouts')
    .leftJoin('revisions', 'revisions.id', 'revision')
    .selectAll('rollouts')
    .select('overrides')
    .where('rollouts.id', '<', after)
    .orderBy('rollouts.id', 'desc')
    .limit(limit + 1)
    .execute();
  const views = rows.map(
    ({ id, revision, kind, state, reason, source, wave, ...row }): RolloutView => ({
      ...{ id, revision, kind, state, reason, source, wave, by: row.actor, at: moment(row.created_at) },
      waves: JSON.parse(row.waves).map(waveName),
      hosts: { ...NO_HOSTS, ...JSON.parse(row.tally) },
      overrides: JSON.parse(row.overrides ?? '[]'),
      warnings: JSON.parse(row.warnings),
    }),
  );
  return toPage(views, limit, ({ id }) => id);
}

export async function findRollout(fleet: Fleet, id: number): Promise<RolloutView> {
  const [found] = (await listRollouts(fleet, { after: id + 1, limit: 1 })).items;
  if (found?.id !== id) throw new Refusal(404, `There is no roll-out ${id}`);
  return found;
}

/** The fleet at a glance, with these hosts counted. */
export async function overview(fleet: Fleet, hosts: readonly HostSummary[]): Promise<Overview> {
  const current = await currentRollout(fleet.store.db);
  const [last] = (await listRollouts(fleet, { limit: 1 })).items;
  const git = await following(fleet);
  return {
    url: fleet.url,
    version: VERSION,
    counts: countByStatus(hosts),
    rollout: current ? await findRollout(fleet, current.id) : null,
    refused: last?.state === 'refused' ? last : null,
    git: git
      ? { url: withoutCredentials(git.url), branch: git.branch ?? null, commit: git.commit, error: git.error }
      : null,
  };
}

export async function listAudit(
  { store }: Fleet,
  { after = Number.MAX_SAFE_INTEGER, limit }: NewestFirst,
): Promise<Page<AuditEntry>> {
  const rows = await store.db
    .selectFrom('audit')
    .selectAll()
    .where('id', '<', after)
    .orderBy('id', 'desc')
    .limit(limit + 1)
    .execute();
  return toPage(
    rows.map((row) => ({ ...row, at: moment(row.at) })),
    limit,
    ({ id }) => id,
  );
}
