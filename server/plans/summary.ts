import type { PlanResult, TaskReport } from '#shared/wire/report.ts';
import type { Fleet } from '../fleet.ts';
import { inSlices } from '../pacing.ts';
import { Refusal } from '../refusal.ts';
import type { PlanEntry, PlanView } from '../routes/shapes.ts';
import { type PlanBody, UNCHANGED } from './jobs.ts';

type Finding = Omit<PlanEntry, 'hosts'>;

function about(kind: Finding['kind'], name: string, detail: string | undefined, at?: string): Finding {
  return { kind, name, at: at ?? null, detail: detail ?? null };
}

function ofTask({ name, file, line, status, handler, unpredicted, ignored, diff, note, error }: TaskReport): Finding[] {
  const at = file && `${file}:${line}`;
  if (unpredicted) return [about('unpredicted', name, note ?? error, at)];
  if ((status === 'failed' || status === 'unreachable') && !ignored) return [about('failure', name, error, at)];
  if (handler && (status === 'changed' || status === 'ok')) return [about('handler', name, undefined, at)];
  return status === 'changed' ? [about('change', name, diff ?? note, at)] : [];
}

function ofResult({ tasks, outcome, error, waitingFor }: PlanResult): Finding[] {
  const findings = tasks.flatMap(ofTask);
  if (outcome === 'waiting') return [...findings, about('unasked', `it waits for ${waitingFor.join(', ')}`, undefined)];
  // A failure that a rescue deals with fails nothing.
  if (outcome === 'converged') return findings.filter(({ kind }) => kind !== 'failure');
  return error ? [...findings, about('failure', 'the run', error)] : findings;
}

async function entriesOf({ store, seal }: Fleet, plan: string, hosts: readonly string[]): Promise<PlanEntry[]> {
  const entries = new Map<string, PlanEntry>();
  await inSlices(hosts, async (names) => {
    const rows = await store.db
      .selectFrom('plan_hosts')
      .selectAll()
      .where('plan', '=', plan)
      .where('host', 'in', names)
      .orderBy('host')
      .execute();
    for (const { host, body, result, skipped } of rows) {
      const { secrets } = seal.openJson<PlanBody>(body, `plan ${plan} ${host}`);
      const findings = result
        ? ofResult(seal.openJson(result, `plan result ${plan} ${host}`))
        : [about(skipped === UNCHANGED ? 'unchanged' : 'unasked', skipped ?? 'it did not answer in time', undefined)];
      for (const finding of [
        ...findings,
        ...secrets.map(({ name, because }) => about('secret', name, undefined, because)),
      ]) {
        const key = JSON.stringify(finding);
        const entry = entries.getOrInsertComputed(key, () => ({ ...finding, hosts: [] }));
        if (entry.hosts.at(-1) !== host) entry.hosts.push(host);
      }
    }
  });
  return [...entries.values()];
}

/** Once it is finished, what the hosts predict, with those that agree in one entry. */
export async function planView(fleet: Fleet, id: string): Promise<PlanView> {
  const { db } = fleet.store;
  const plan = await db.selectFrom('plans').selectAll().where('id', '=', id).executeTakeFirst();
  if (!plan) throw new Refusal(404, `There is no plan ${id}`);
  const rows = await db
    .selectFrom('plan_hosts')
    .select((row) => ['host', 'skipped', row('result', 'is not', null).as('answered')])
    .where('plan', '=', id)
    .orderBy('host')
    .execute();
  const asked = rows.filter(({ skipped }) => skipped === null).length;
  const answered = rows.filter((row) => row.answered).length;
  const finished = answered === asked || plan.expires_at <= Date.now();
  const entries = finished
    ? await entriesOf(
        fleet,
        id,
        rows.map(({ host }) => host),
      )
    : [];
  return { id, revision: plan.revision, finished, asked, answered, warnings: JSON.parse(plan.warnings), entries };
}
