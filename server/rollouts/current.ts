import type { Database, Row } from '../store/tables.ts';

export type Rollout = Row<'rollouts'> & { readonly revision: string };

function latest(db: Database, states: Rollout['state'][], except = ''): Promise<Rollout | undefined> {
  return db
    .selectFrom('rollouts')
    .selectAll()
    .where('state', 'in', states)
    .where('revision', '!=', except)
    .orderBy('id', 'desc')
    .limit(1)
    .$castTo<Rollout>()
    .executeTakeFirst();
}

export function currentRollout(db: Database): Promise<Rollout | undefined> {
  return latest(db, ['rolling', 'halted', 'complete']);
}

/** The last one that reached the whole fleet, leaving out those of one revision. */
export function lastGoodRollout(db: Database, except?: string): Promise<Rollout | undefined> {
  return latest(db, ['complete'], except);
}

export function isUnderWay(rollout: Pick<Rollout, 'state'>): boolean {
  return rollout.state === 'rolling' || rollout.state === 'halted';
}
