import { counted } from '#shared/text/counted.ts';
import { printable } from '#shared/text/printable.ts';
import { listNames } from '../access/audit.ts';
import type { Fleet } from '../fleet.ts';
import { inSlices } from '../pacing.ts';
import { overview } from '../queries/history.ts';
import { listHosts } from '../queries/hosts.ts';
import { describeRollout } from '../queries/wording.ts';
import type { HostSummary } from '../routes/shapes.ts';
import type { Database, Row } from '../store/tables.ts';

type Kind = Row<'alerts'>['kind'];

/** What is wrong now, by host or revision. `undefined` is not known, and leaves things as they were last told. */
type Troubles = ReadonlyMap<string, string | undefined>;

const WORDING: Readonly<Record<Kind, readonly [begun: string, over: string]>> = {
  failed: ['failed', 'stopped failing'],
  silent: ['fell silent', 'came back'],
  flapping: ['began to change at every run', 'stopped changing at every run'],
  halted: ['The roll-out has halted', 'The roll-out is no longer halted'],
};
const MAX_REASONS = 5;

/** Slack reads these three as markup, so that a host's output could otherwise mention everyone or forge a link. */
function asSlackText(text: string): string {
  return printable(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function message({ url }: Fleet, kind: Kind, firing: boolean, subjects: string[], troubles: Troubles): string {
  const words = WORDING[kind][firing ? 0 : 1];
  const head = kind === 'halted' ? words : `${counted(subjects.length, 'host')} ${words}: ${listNames(subjects)}`;
  const reasons = [...new Set(subjects.map((subject) => troubles.get(subject)).filter(Boolean))].slice(0, MAX_REASONS);
  const text = asSlackText([`Towline: ${head}`, ...reasons, url].join('\n'));
  return JSON.stringify({ text, kind, state: firing ? 'firing' : 'resolved', subjects });
}

async function troublesNow(fleet: Fleet, startedAt: number): Promise<Record<Kind, Troubles>> {
  const hosts = await listHosts(fleet);
  const { rollout } = await overview(fleet, hosts);
  const longest = await fleet.store.db
    .selectFrom('hosts')
    .select(({ fn }) => fn.max('patience').as('seconds'))
    .executeTakeFirst();
  // After the server has been down, every host seems silent until it has had time to call again.
  const settled = Date.now() - startedAt > (longest?.seconds ?? 0) * 1000;
  const enrolled = hosts.filter(({ status }) => status !== 'revoked');
  const where = (holds: (host: HostSummary) => unknown, why: (host: HostSummary) => string | undefined): Troubles =>
    new Map(enrolled.filter(holds).map((host) => [host.host, why(host)]));
  return {
    failed: where(
      ({ failure }) => failure,
      ({ failure }) => [failure?.task, failure?.message].filter(Boolean).join(': '),
    ),
    silent: where(
      ({ status }) => status === 'silent',
      ({ last_seen }) => (settled || Date.parse(last_seen ?? '') >= startedAt ? '' : undefined),
    ),
    flapping: where(
      ({ flags }) => flags.includes('flapping'),
      () => '',
    ),
    halted: new Map(rollout?.state === 'halted' ? [[String(rollout.revision), describeRollout(rollout)]] : []),
  };
}

async function changesOf(db: Database, kind: Kind, troubles: Troubles): Promise<[begun: string[], over: string[]]> {
  const rows = await db.selectFrom('alerts').select('subject').where('kind', '=', kind).execute();
  const told = new Set(rows.map(({ subject }) => subject));
  const begun = [...troubles].filter(([subject, why]) => why !== undefined && !told.has(subject));
  return [begun.map(([subject]) => subject), [...told].filter((subject) => !troubles.has(subject))];
}

/** Queues one alert for each kind of trouble that has begun or ended, in the transaction that notes it as told. */
export async function raiseAlerts(fleet: Fleet, startedAt: number): Promise<void> {
  for (const [kind, troubles] of Object.entries(await troublesNow(fleet, startedAt)) as [Kind, Troubles][]) {
    if ((await changesOf(fleet.store.db, kind, troubles)).flat().length === 0) continue;
    await fleet.store.write(async (db) => {
      const [begun, over] = await changesOf(db, kind, troubles);
      await inSlices(over, (names) =>
        db.deleteFrom('alerts').where('kind', '=', kind).where('subject', 'in', names).execute(),
      );
      await inSlices(begun, (names) =>
        db
          .insertInto('alerts')
          .values(names.map((subject) => ({ kind, subject })))
          .execute(),
      );
      for (const subjects of [over, begun].filter(({ length }) => length > 0)) {
        const body = message(fleet, kind, subjects === begun, subjects, troubles);
        await db.insertInto('alert_queue').values({ body, created_at: Date.now(), attempts: 0, next_at: 0 }).execute();
      }
    });
  }
}
